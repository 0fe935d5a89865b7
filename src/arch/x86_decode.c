// Zydis takes 80 ns an instruction, and a program repeats a few thousand shapes: the bytes before
// the displacement and the immediate. So each shape is decoded once, and then found in a trie.
#include "arch/x86_summary.h"

enum { SHAPE_BIT = 0x8000, MAX_SHAPES = SHAPE_BIT, MAX_NODES = 0x2000 };
enum { HEADER_BYTES = 0x1000 }; // No table lies this near an image's start.

struct shape {
    struct x86_instruction summary;
    uint8_t displacement_offset, displacement_size;
    uint8_t immediate_offset, immediate_size;
};

// For each next byte: zero, a node's index, or SHAPE_BIT and a shape's index.
struct trie_node {
    uint16_t next[256];
};

struct x86_decoder {
    const struct code_image *image;
    ZydisDecoder zydis;
    VEC(struct trie_node) nodes;
    VEC(struct shape) shapes;
    struct shape uncached;
};

struct x86_decoder *x86_decoder_new(const struct code_image *image)
{
    struct x86_decoder *decoder = memory_zeroed(1, sizeof *decoder);
    bool is_wide = image->convention->word_size == 8;
    decoder->image = image;
    ZydisDecoderInit(&decoder->zydis,
                     is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    vec_extend_to(&decoder->nodes, 1);
    return decoder;
}

void x86_decoder_free(struct x86_decoder *decoder)
{
    vec_free(&decoder->nodes);
    vec_free(&decoder->shapes);
    free(decoder);
}

static void remember(struct x86_decoder *decoder, const uint8_t *key, size_t size)
{
    if (decoder->shapes.count == MAX_SHAPES || decoder->nodes.count + size > MAX_NODES)
        return;
    size_t node = 0;
    for (size_t i = 0; i + 1 < size; i++) {
        if (!decoder->nodes.items[node].next[key[i]]) {
            decoder->nodes.items[node].next[key[i]] = (uint16_t)decoder->nodes.count;
            vec_extend_to(&decoder->nodes, decoder->nodes.count + 1);
        }
        node = decoder->nodes.items[node].next[key[i]];
    }
    decoder->nodes.items[node].next[key[size - 1]] = (uint16_t)(SHAPE_BIT | decoder->shapes.count);
    vec_push(&decoder->shapes, decoder->uncached);
}

static const struct shape *decode_shape(struct x86_decoder *decoder, struct span code)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder->zydis, code.data, code.size, &decoded, operands)))
        return nullptr;
    struct shape *shape = &decoder->uncached;
    x86_summarize(&decoded, operands, &shape->summary);
    // Zeros are padding or data. A compiler never adds al to the byte that rax points at.
    if (decoded.length == 2 && !code.data[0] && !code.data[1])
        shape->summary.flow = FLOW_INVALID;
    shape->displacement_offset = decoded.raw.disp.offset;
    shape->displacement_size = decoded.raw.disp.size / 8;
    shape->immediate_offset = decoded.raw.imm[0].offset;
    shape->immediate_size = decoded.raw.imm[0].size / 8;
    remember(decoder, code.data,
             shape->displacement_size ? shape->displacement_offset
             : shape->immediate_size  ? shape->immediate_offset
                                      : decoded.length);
    return shape;
}

static const struct shape *find_shape(struct x86_decoder *decoder, struct span code)
{
    const struct trie_node *nodes = decoder->nodes.items;
    size_t node = 0;
    for (size_t i = 0; i < code.size; i++) {
        node = nodes[node].next[code.data[i]];
        if (node & SHAPE_BIT) {
            const struct shape *shape = &decoder->shapes.items[node - SHAPE_BIT];
            return shape->summary.length <= code.size ? shape : nullptr;
        }
        if (!node)
            return decode_shape(decoder, code);
    }
    return nullptr;
}

static int64_t read_signed(struct span code, size_t offset, size_t size)
{
    uint64_t bits = 0;
    if (offset + sizeof bits <= code.size)
        memcpy(&bits, code.data + offset, sizeof bits);
    else
        memcpy(&bits, code.data + offset, size);
    unsigned unused = (64 - 8 * (unsigned)size) % 64;
    return size ? (int64_t)(bits << unused) >> unused : 0;
}

static uint32_t find_target(const struct code_image *image, const struct x86_instruction *out,
                            int64_t displacement, int64_t immediate)
{
    if (out->field_offset) {
        int64_t distance = out->base == X86_ABSOLUTE ? displacement : immediate;
        return code_image_address(image, image->base + x86_end(out) + (uint64_t)distance);
    }
    if (image->convention->has_image_offsets && out->operation == OP_NARROW_MOVE &&
        out->index != X86_NO_REGISTER && out->base < X86_REGISTER_COUNT && out->base != X86_RSP &&
        displacement >= HEADER_BYTES && displacement < image->size)
        return (uint32_t)displacement;
    if (!image->is_position_dependent)
        return 0;
    uint64_t mask = image->convention->word_size == 8 ? UINT64_MAX : UINT32_MAX;
    uint32_t named = code_image_address(image, (uint64_t)immediate & mask);
    return named ? named : code_image_address(image, (uint64_t)displacement & mask);
}

// 32-bit code is padded with `lea esi, [esi]` or `mov eax, eax`. But Windows' functions start with
// `mov edi, edi`.
static bool copies_register_to_itself(const struct x86_instruction *x)
{
    if (x->operation == OP_MOVE)
        return x->source == x->destination && x->source != X86_RDI;
    return x->operation == OP_ADDRESS && x->base == x->destination && x->index == X86_NO_REGISTER &&
           !x->displacement;
}

void x86_decode(struct x86_decoder *decoder, struct span code, uint32_t address,
                struct x86_instruction *out)
{
    const struct shape *shape = find_shape(decoder, code);
    if (!shape) {
        *out = (struct x86_instruction){
            .address = address, .length = 1, .flow = FLOW_INVALID, .traits = X86_IS_IMMOVABLE};
        return;
    }
    int64_t displacement = read_signed(code, shape->displacement_offset, shape->displacement_size);
    int64_t immediate = read_signed(code, shape->immediate_offset, shape->immediate_size);
    *out = shape->summary;
    out->address = address;
    out->displacement = (int32_t)displacement;
    out->immediate = (int32_t)immediate;
    out->target = find_target(decoder->image, out, displacement, immediate);
    // The image's first byte is the only address without a target that a trampoline surely reaches.
    if (out->field_offset && !out->target &&
        (out->base != X86_ABSOLUTE || x86_end(out) + displacement != 0))
        out->traits |= X86_IS_IMMOVABLE;
    // Windows' older way into the kernel lies right behind a `ret` that needs room.
    if (out->length == 2 && memcmp(code.data, "\xcd\x2e", 2) == 0)
        out->traits &= (uint8_t)~X86_IS_IMMOVABLE;
    if (copies_register_to_itself(out)) {
        out->operation = OP_PADDING;
        out->destination = X86_NO_REGISTER;
        out->reads = out->writes = out->defines = 0;
    }
    if (out->operation == OP_PADDING) {
        out->target = 0;
        if (span_equal((struct span){code.data, out->length},
                       (struct span){(const uint8_t *)HOOK_MARK_BYTES, sizeof HOOK_MARK_BYTES - 1}))
            out->operation = OP_MARK;
        else if (out->base == X86_ABSOLUTE) // It carries data, such as an rseq signature.
            out->operation = OP_OTHER;
    }
}

void x86_decode_next(struct x86_decoder *decoder, struct span code, struct x86_instruction *out)
{
    enum { MAX_PADDING = 31, MIN_ALIGNMENT = 4 };
    uint32_t address = x86_end(out);
    size_t zeros = 0;
    if (!code.data[0] && (!x86_falls_through(out) || x86_is_call(out)))
        while (zeros < min_u64(code.size, MAX_PADDING + 1) && !code.data[zeros])
            zeros++;
    if (zeros && zeros <= MAX_PADDING && (address + zeros) % MIN_ALIGNMENT == 0)
        *out = (struct x86_instruction){.address = address,
                                        .length = (uint8_t)zeros,
                                        .flow = FLOW_INVALID,
                                        .operation = OP_PADDING,
                                        .traits = X86_IS_IMMOVABLE};
    else
        x86_decode(decoder, code, address, out);
}
