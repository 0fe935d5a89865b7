#include "binary/debug_section.h"

#include <libdeflate.h>
#include <lzma.h>
#include <stdio.h>
#include <zstd.h>

// Deflate cannot shrink anything further, and real sections stay far below it.
enum { MAX_RATIO = 1032 };
enum { MINI_MAX_DECODER_BYTES = 128 << 20 }; // The largest preset needs half of this.

static const char *const section_names[DWARF_SECTION_COUNT] = {
    [DWARF_INFO] = "info",
    [DWARF_LINE] = "line",
    [DWARF_STR] = "str",
    [DWARF_RNGLISTS] = "rnglists",
    [DWARF_RANGES] = "ranges",
    [DWARF_ABBREV] = "abbrev",
    [DWARF_STR_OFFSETS] = "str_offsets",
    [DWARF_ADDR] = "addr",
    [DWARF_LINE_STR] = "line_str",
    [DWARF_CU_INDEX] = "cu_index",
};

static struct debug_section packed(enum debug_packing packing, struct cursor *in, uint64_t size)
{
    struct span stored = cursor_take(in, cursor_left(in));
    if (in->failed || size / MAX_RATIO > stored.size)
        return (struct debug_section){DEBUG_UNKNOWN_PACKING, .size = 1};
    return (struct debug_section){packing, stored, size};
}

static struct debug_section read_elf_header(struct cursor in, size_t word_size)
{
    uint32_t type = (uint32_t)cursor_uint(&in, word_size);
    uint64_t size = cursor_uint(&in, word_size);
    cursor_take(&in, word_size); // The alignment.
    return packed(type == 1   ? DEBUG_ZLIB
                  : type == 2 ? DEBUG_ZSTD
                              : DEBUG_UNKNOWN_PACKING,
                  &in, size);
}

struct debug_section debug_section_find(const struct binary *binary, enum dwarf_section id,
                                        bool is_split)
{
    const char *name = section_names[id], *suffix = is_split && id != DWARF_CU_INDEX ? ".dwo" : "";
    char whole_name[40];
    snprintf(whole_name, sizeof whole_name, ".debug_%s%s", name, suffix);
    struct span stored = binary_section_view(binary, whole_name);
    const struct elf_section *section = elf_find_section(&binary->elf, whole_name);
    if (stored.size && section && section->flags & ELF_SECTION_COMPRESSED)
        return read_elf_header(cursor_at(stored, 0), binary->elf.word_size);
    if (!stored.size) {
        snprintf(whole_name, sizeof whole_name, ".zdebug_%s%s", name, suffix);
        stored = binary_section_view(binary, whole_name);
    }
    struct cursor in = cursor_at(stored, 0);
    if (span_equal(cursor_take(&in, 5), (struct span){(const uint8_t *)"ZLIB", 5}))
        return packed(DEBUG_ZLIB, &in, __builtin_bswap64(cursor_uint(&in, 7) << 8));
    return (struct debug_section){DEBUG_PLAIN, stored, stored.size};
}

bool debug_section_unpack(struct debug_section section, uint8_t *out)
{
    if (section.packing == DEBUG_ZSTD)
        return ZSTD_decompress(out, section.size, section.stored.data, section.stored.size) ==
               section.size;
    struct libdeflate_decompressor *inflater =
        section.packing == DEBUG_ZLIB ? libdeflate_alloc_decompressor() : nullptr;
    bool unpacked =
        inflater && libdeflate_zlib_decompress(inflater, section.stored.data, section.stored.size,
                                               out, section.size, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return unpacked;
}

struct debug_link debug_link_read(struct span section)
{
    struct cursor in = cursor_at(section, 0);
    struct debug_link link = {.name = cursor_text(&in)};
    cursor_take(&in, align_up(in.offset, 4) - in.offset);
    link.crc = cursor_u32(&in);
    return in.failed || !*link.name ? (struct debug_link){} : link;
}

uint32_t debug_link_crc(struct span file)
{
    return libdeflate_crc32(0, file.data, file.size);
}

struct debug_supplement debug_supplement_of(const struct binary *binary)
{
    struct debug_supplement supplement = {};
    struct cursor in = cursor_at(binary_section_view(binary, ".debug_sup"), 2);
    if (in.failed) {
        in = cursor_at(binary_section_view(binary, ".gnu_debugaltlink"), 0);
        supplement.path = cursor_text(&in);
        supplement.id = cursor_take(&in, cursor_left(&in));
    } else {
        supplement.is_this_file = cursor_u8(&in);
        supplement.path = cursor_text(&in);
        supplement.id = cursor_take(&in, cursor_uleb(&in));
    }
    return supplement.id.size ? supplement : (struct debug_supplement){};
}

bool debug_unpack_mini(const struct elf *elf, struct buffer *out, struct error *err)
{
    struct span stored = elf_section_view(elf, elf_find_section(elf, ".gnu_debugdata"));
    if (!stored.size)
        return true;
    lzma_stream stream = {.next_in = stored.data, .avail_in = stored.size};
    lzma_ret status = lzma_stream_decoder(&stream, MINI_MAX_DECODER_BYTES, 0);
    while (status == LZMA_OK && out->count / MAX_RATIO <= stored.size) {
        vec_reserve(out, out->count + stored.size * 4);
        stream.next_out = out->items + out->count;
        stream.avail_out = out->capacity - out->count;
        status = lzma_code(&stream, LZMA_FINISH);
        out->count = stream.total_out;
    }
    lzma_end(&stream);
    if (status == LZMA_STREAM_END)
        return true;
    vec_free(out);
    return error_set(err, "its MiniDebugInfo cannot be unpacked");
}
