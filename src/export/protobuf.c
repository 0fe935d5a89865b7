#include "export/protobuf.h"

#include "base/text.h"

// proto_begin left one byte for the length, which is nearly always enough.
void proto_end(struct buffer *out, size_t begun)
{
    size_t size = out->count - begun, extra = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7)
        extra++;
    if (extra) {
        vec_reserve(out, out->count + extra);
        memmove(out->items + begun + extra, out->items + begun, size);
        out->count += extra;
    }
    uint8_t *length = out->items + begun - 1;
    for (; size >= 0x80; size >>= 7)
        *length++ = (uint8_t)(size | 0x80);
    *length = (uint8_t)size;
}

void proto_text(struct buffer *out, uint32_t field, const char *text)
{
    size_t begun = proto_begin(out, field);
    text_append_printable(out, text);
    proto_end(out, begun);
}
