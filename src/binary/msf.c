#include "binary/msf.h"

#include "base/cursor.h"

static const char MAGIC[] = "Microsoft C/C++ MSF 7.00\r\n\032DS\0\0";

bool msf_has_magic(struct span bytes)
{
    return bytes.size >= sizeof MAGIC && memcmp(bytes.data, MAGIC, sizeof MAGIC) == 0;
}

static uint64_t blocks_for(const struct msf *msf, uint64_t size)
{
    return (size + msf->block_size - 1) / msf->block_size;
}

// Gathers `size` bytes from the blocks that `list` numbers. Null when one is outside the file.
static uint32_t *gather(const struct msf *msf, struct span list, uint64_t size)
{
    uint8_t *bytes = memory_zeroed(size + sizeof(uint32_t), 1);
    struct cursor in = cursor_at(list, 0);
    for (uint64_t done = 0; done < size; done += msf->block_size) {
        struct span block = span_slice(msf->bytes, (uint64_t)cursor_u32(&in) * msf->block_size,
                                       min_u64(msf->block_size, size - done));
        if (in.failed || !block.size) {
            free(bytes);
            return nullptr;
        }
        memcpy(bytes + done, block.data, block.size);
    }
    return (uint32_t *)bytes;
}

// The directory holds the number of streams, the size of each, and then the blocks of each.
static bool read_directory(struct msf *msf, size_t words)
{
    const uint32_t *directory = msf->directory;
    if (!words || directory[0] >= words)
        return false;
    msf->stream_count = directory[0];
    msf->streams = memory_zeroed(msf->stream_count + 1, sizeof *msf->streams);
    uint64_t first = 1 + msf->stream_count, next = first;
    uint64_t block_count = msf->bytes.size / msf->block_size;
    for (size_t i = 0; i < msf->stream_count; i++) {
        uint32_t size = directory[1 + i] == UINT32_MAX ? 0 : directory[1 + i];
        msf->streams[i] = (struct msf_stream){size, directory + next};
        next += blocks_for(msf, size);
        if (next > words || next - first > block_count)
            return false;
    }
    for (size_t i = first; i < next; i++)
        if (directory[i] >= block_count)
            return false;
    return true;
}

bool msf_init(struct msf *msf, struct span bytes, struct error *err)
{
    struct cursor in = cursor_at(bytes, sizeof MAGIC);
    *msf = (struct msf){.bytes = bytes, .block_size = cursor_u32(&in)};
    cursor_take(&in, 8); // The map of free blocks, and the number of blocks.
    uint64_t directory_size = cursor_u32(&in);
    cursor_u32(&in);
    if (!msf_has_magic(bytes))
        return error_set(err, "not a PDB file");
    if (msf->block_size >= 512 && !(msf->block_size & (msf->block_size - 1)) &&
        directory_size <= bytes.size) {
        uint64_t list_size = blocks_for(msf, directory_size) * sizeof(uint32_t);
        uint32_t *list = gather(msf, cursor_take(&in, cursor_left(&in)), list_size);
        if (list)
            msf->directory = gather(msf, (struct span){(uint8_t *)list, list_size}, directory_size);
        free(list);
    }
    if (msf->directory && read_directory(msf, directory_size / sizeof(uint32_t)))
        return true;
    msf_deinit(msf);
    return error_set(err, "the PDB is cut short or damaged");
}

void msf_deinit(struct msf *msf)
{
    free(msf->directory);
    free(msf->streams);
    *msf = (struct msf){};
}

struct msf_stream msf_stream(const struct msf *msf, uint64_t index)
{
    return index < msf->stream_count ? msf->streams[index] : (struct msf_stream){};
}

struct span msf_read(const struct msf *msf, struct msf_stream stream, uint64_t offset,
                     uint64_t size, struct buffer *scratch)
{
    if (!size || offset > stream.size || size > stream.size - offset)
        return (struct span){};
    unsigned shift = (unsigned)__builtin_ctz(msf->block_size);
    size_t block = offset >> shift, last = (offset + size - 1) >> shift, together = block;
    uint64_t skip = offset & (msf->block_size - 1);
    while (together < last && stream.blocks[together + 1] == stream.blocks[together] + 1)
        together++;
    if (together == last)
        return span_slice(msf->bytes, ((uint64_t)stream.blocks[block] << shift) + skip, size);
    scratch->count = 0;
    vec_reserve(scratch, size);
    for (; block <= last; block++, skip = 0)
        buffer_bytes(scratch, msf->bytes.data + ((uint64_t)stream.blocks[block] << shift) + skip,
                     min_u64(msf->block_size - skip, size - scratch->count));
    return buffer_view(scratch);
}
