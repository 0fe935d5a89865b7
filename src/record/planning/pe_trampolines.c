// Each stretch of a trampoline gets the unwind codes that are in force at its origin, with the
// chain of entries flattened and no prologue. A stretch with none is a leaf, and needs no entry.
#include "record/planning/pe_trampolines.h"

#include "base/table.h"
#include "binary/pe_unwind.h"

enum { UNWIND_VERSION = 1, HEADER_SIZE = 4, COUNT_OFFSET = 2, FRAME_OFFSET = 3 };

static void add_code(struct buffer *info, uint8_t operation, struct span operands)
{
    buffer_uint(info, (uint64_t)operation << 8, PE_UNWIND_CODE_SIZE);
    buffer_bytes(info, operands.data, operands.size);
}

// Whether the code is a return or a tail jump, by the rules of the system's unwinder.
static bool leaves_function(const struct pe *pe, struct cursor in, uint32_t rva)
{
    enum { RET = 0xc3, RET_POPPING = 0xc2, REP = 0xf3, BND = 0xf2, JUMP = 0xe9, HOP = 0xeb };
    enum { REX_W = 0x48, INDIRECT = 0xff, JUMP_THROUGH_RIP = 0x25, MODRM_OPERATION = 0x38 };
    uint8_t opcode = cursor_u8(&in);
    bool has_rex = (opcode & 0xf8) == REX_W;
    if (has_rex || opcode == REP || opcode == BND)
        opcode = cursor_u8(&in);
    if (opcode == INDIRECT) {
        uint8_t modrm = cursor_u8(&in);
        return modrm == JUMP_THROUGH_RIP || (has_rex && (modrm & MODRM_OPERATION) == 4 << 3);
    }
    if (opcode != JUMP && opcode != HOP)
        return opcode == RET || opcode == RET_POPPING;
    int32_t distance = opcode == JUMP ? (int32_t)cursor_u32(&in) : (int8_t)cursor_u8(&in);
    uint32_t target = rva + (uint32_t)in.offset + (uint32_t)distance;
    struct pe_function other = pe_find_function(pe, target);
    if (!other.start)
        return true;
    struct pe_unwind unwind = pe_read_unwind(pe, other);
    bool is_part = unwind.chained.start || (unwind.codes.size && !unwind.prologue_size);
    return target == other.start && !is_part;
}

// In an epilogue, once the frame is released, only the pops that are left need undoing.
static bool add_epilogue(struct buffer *info, const struct pe *pe, uint32_t rva)
{
    enum { REX_B = 0x41, POP = 0x58, MAX_POPS = 16 };
    struct cursor in = cursor_at(pe_view_from_rva(pe, rva), 0);
    for (int count = 0; count < MAX_POPS; count++) {
        struct cursor next = in;
        uint8_t opcode = cursor_u8(&next), high = opcode == REX_B ? 8 : 0;
        if (high)
            opcode = cursor_u8(&next);
        if ((opcode & 0xf8) != POP)
            break;
        add_code(info, (uint8_t)(PE_UNWIND_PUSH | (high | (opcode & 7)) << 4), (struct span){});
        in = next;
    }
    if (leaves_function(pe, in, rva))
        return true;
    info->count = HEADER_SIZE;
    return false;
}

static void add_prologues(struct buffer *info, const struct pe *pe, uint32_t rva,
                          struct pe_function function)
{
    uint32_t done = rva - function.start;
    for (int depth = 0; function.start && depth < PE_MAX_CHAIN; depth++, done = UINT32_MAX) {
        struct pe_unwind unwind = pe_read_unwind(pe, function);
        struct cursor codes = cursor_at(unwind.codes, 0);
        for (struct span code; (code = pe_next_unwind_code(&codes)).size;) {
            uint8_t operation = code.data[1] & 15;
            if (operation == PE_UNWIND_EPILOGUE ||
                (done < unwind.prologue_size && code.data[0] > done))
                continue;
            if (operation == PE_UNWIND_SET_FRAME)
                info->items[FRAME_OFFSET] = unwind.frame;
            add_code(info, code.data[1],
                     span_slice(code, PE_UNWIND_CODE_SIZE, code.size - PE_UNWIND_CODE_SIZE));
        }
        function = unwind.chained;
    }
}

// False when there is nothing to undo.
static bool describe_origin(struct buffer *info, const struct pe *pe, uint32_t rva)
{
    struct pe_function function = pe_find_function(pe, rva);
    info->count = 0;
    buffer_uint(info, UNWIND_VERSION, HEADER_SIZE);
    if (function.start && !add_epilogue(info, pe, rva))
        add_prologues(info, pe, rva, function);
    size_t count = (info->count - HEADER_SIZE) / PE_UNWIND_CODE_SIZE;
    info->items[COUNT_OFFSET] = (uint8_t)count;
    buffer_uint(info, 0, count % 2 * PE_UNWIND_CODE_SIZE);
    return count && count <= UINT8_MAX;
}

uint32_t pe_write_unwind_table(const struct pe *pe, uint64_t load_bias, const struct patch *patch,
                               uint64_t address, struct buffer *out)
{
    const struct code_buffer *code = &patch->trampolines;
    VEC(struct pe_function) table = {}; // Here `unwind` is a number from `infos`.
    struct interner infos = {};
    struct buffer info = {};
    for (size_t i = 0; i < patch->origins.count; i++) {
        const struct patch_origin *origin = &patch->origins.items[i];
        uint64_t rva = code->address + (uint64_t)origin->address - load_bias - pe->image_base;
        if (!describe_origin(&info, pe, (uint32_t)rva))
            continue;
        struct pe_function entry = {origin->trampoline_offset,
                                    i + 1 < patch->origins.count ? origin[1].trampoline_offset
                                                                 : (uint32_t)code->bytes.count,
                                    interner_add(&infos, buffer_view(&info))};
        struct pe_function *last = table.count ? &table.items[table.count - 1] : nullptr;
        if (last && last->end == entry.start && last->unwind == entry.unwind)
            last->end = entry.end;
        else
            vec_push(&table, entry);
    }
    uint32_t *places = memory_zeroed(infos.keys.count + 1, sizeof *places);
    places[0] = (uint32_t)(address - code->address + table.count * PE_FUNCTION_SIZE);
    for (size_t i = 0; i < infos.keys.count; i++)
        places[i + 1] = places[i] + (uint32_t)infos.keys.items[i].size;
    vec_each (entry, &table) {
        entry->unwind = places[entry->unwind - 1];
        buffer_bytes(out, entry, PE_FUNCTION_SIZE);
    }
    vec_each (key, &infos.keys)
        buffer_bytes(out, key->data, key->size);
    uint32_t count = (uint32_t)table.count;
    free(places);
    vec_free(&table);
    vec_free(&info);
    interner_free(&infos);
    return count;
}
