// The container of a PDB: numbered streams, each scattered over blocks of the file. The format is
// described in LLVM's "The MSF File Format".
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct msf_stream {
    uint32_t size;
    const uint32_t *blocks;
};

struct msf {
    struct span bytes;
    uint32_t block_size, stream_count;
    struct msf_stream *streams;
    uint32_t *directory;
};

bool msf_has_magic(struct span bytes);

// Borrows `bytes`. The message does not name the file.
bool msf_init(struct msf *msf, struct span bytes, struct error *err);
void msf_deinit(struct msf *msf);

// Empty when there is no such stream.
struct msf_stream msf_stream(const struct msf *msf, uint64_t index);

// Borrows from the file when the bytes lie together there, and otherwise replaces the contents of
// `scratch`. Empty when the range is not wholly inside the stream.
struct span msf_read(const struct msf *msf, struct msf_stream stream, uint64_t offset,
                     uint64_t size, struct buffer *scratch);

static inline struct span msf_read_whole(const struct msf *msf, uint64_t index,
                                         struct buffer *scratch)
{
    struct msf_stream stream = msf_stream(msf, index);
    return msf_read(msf, stream, 0, stream.size, scratch);
}
