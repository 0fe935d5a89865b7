#include "binary/elf_debug.h"

#include <libdeflate.h>
#include <lzma.h>

// Symbol tables shrink about fivefold, and dictionaries are at most 64 MB.
enum { MINI_MAX_RATIO = 200, MINI_MAX_DECODER_BYTES = 128 << 20 };

struct elf_debug_link elf_debug_link(const struct elf *elf)
{
    struct cursor in = cursor_at(elf_section_view(elf, elf_find_section(elf, ".gnu_debuglink")), 0);
    struct elf_debug_link link = {.name = cursor_text(&in)};
    cursor_take(&in, align_up(in.offset, 4) - in.offset);
    link.crc = cursor_u32(&in);
    return in.failed || !*link.name ? (struct elf_debug_link){0} : link;
}

uint32_t elf_debug_link_crc(struct span file)
{
    return libdeflate_crc32(0, file.data, file.size);
}

bool elf_unpack_mini_debug_info(const struct elf *elf, struct buffer *out, struct error *err)
{
    struct span packed = elf_section_view(elf, elf_find_section(elf, ".gnu_debugdata"));
    if (!packed.size)
        return true;
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    lzma_ret status = lzma_stream_decoder(&stream, MINI_MAX_DECODER_BYTES, 0);
    while (status == LZMA_OK && out->count / MINI_MAX_RATIO <= packed.size) {
        vec_reserve(out, out->count + packed.size * 4);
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
