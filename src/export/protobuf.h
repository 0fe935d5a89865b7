// The wire format of Protocol Buffers (protobuf.dev/programming-guides/encoding), for writing.
#pragma once

#include "base/buffer.h"

enum { PROTO_VARINT = 0, PROTO_FIXED64 = 1, PROTO_BYTES = 2 };

static inline void proto_tag(struct buffer *out, uint32_t field, uint32_t wire_type)
{
    buffer_uleb(out, field << 3 | wire_type);
}

static inline void proto_uint(struct buffer *out, uint32_t field, uint64_t value)
{
    proto_tag(out, field, PROTO_VARINT);
    buffer_uleb(out, value);
}

static inline void proto_fixed64(struct buffer *out, uint32_t field, uint64_t value)
{
    proto_tag(out, field, PROTO_FIXED64);
    buffer_uint(out, value, sizeof value);
}

static inline void proto_double(struct buffer *out, uint32_t field, double value)
{
    proto_tag(out, field, PROTO_FIXED64);
    buffer_bytes(out, &value, sizeof value);
}

static inline void proto_bytes(struct buffer *out, uint32_t field, struct span bytes)
{
    proto_tag(out, field, PROTO_BYTES);
    buffer_uleb(out, bytes.size);
    buffer_bytes(out, bytes.data, bytes.size);
}

// Opens a nested message or a packed array. Give the result to proto_end, innermost first.
static inline size_t proto_begin(struct buffer *out, uint32_t field)
{
    proto_tag(out, field, PROTO_BYTES);
    vec_push(out, 0);
    return out->count;
}

void proto_end(struct buffer *out, size_t begun);

// Strings must be UTF-8 and readers print them on terminals, so the text is made printable.
void proto_text(struct buffer *out, uint32_t field, const char *text);
