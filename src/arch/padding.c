#include "arch/padding.h"

uint32_t skip_no_ops(const struct code_image *image, struct x86_decoder *decoder, uint32_t at,
                     uint32_t limit)
{
    const uint8_t *bytes = at < limit ? code_image_bytes(image, at).data : nullptr;
    while (at < limit) {
        struct x86_instruction x;
        x86_decode(decoder, (struct span){bytes, limit - at}, at, &x);
        if (x.operation != OP_PADDING)
            break;
        at += x.length;
        bytes += x.length;
    }
    return at;
}

uint32_t skip_padding(const struct code_image *image, struct x86_decoder *decoder, uint32_t at,
                      uint32_t limit)
{
    at = skip_no_ops(image, decoder, at, limit);
    const uint8_t *bytes = at < limit ? code_image_bytes(image, at).data : nullptr;
    for (uint32_t i = 0; at + i < limit; i++)
        if (bytes[i])
            return at;
    return limit;
}
