#include "arch/entry_signs.h"

#include "base/cursor.h"

enum { MAX_INSTRUCTIONS = 24 };

static bool holds_pointer(const struct code_image *image, uint32_t address)
{
    struct cursor in = cursor_at(code_image_bytes(image, address), 0);
    return image->is_position_dependent &&
           code_image_address(image, cursor_uint(&in, image->convention->word_size));
}

enum entry_sign read_entry_sign(const struct code_image *image, struct x86_decoder *decoder,
                                uint32_t address)
{
    if (holds_pointer(image, address))
        return SIGN_OF_DATA;
    uint32_t defined = image->convention->scratch | X86_BIT(X86_RSP);
    bool has_frame = false;
    struct x86_instruction x = {.address = address};
    for (int count = 0; count < MAX_INSTRUCTIONS && x86_falls_through(&x); count++) {
        struct span code = code_image_bytes(image, x86_end(&x));
        if (!code.size)
            break;
        x86_decode(decoder, code, x86_end(&x), &x);
        if (has_frame && x.operation == OP_MOVE && x.destination == X86_RBP && x.source == X86_RSP)
            return SIGN_OF_PROLOGUE;
        bool releases = x.operation == OP_POP ||
                        (x.operation == OP_ADD && x.destination == X86_RSP && x.immediate > 0);
        bool saves = x.operation == OP_PUSH || (x.operation == OP_STORE && x.base == X86_RSP);
        uint32_t reads = x.reads & ~(saves ? X86_BIT(x.source) | X86_FLAGS : 0);
        if (reads & ~defined || (releases && !has_frame))
            return SIGN_OF_INTERIOR;
        if (x86_is_call(&x)) // It may make the frame.
            break;
        defined |= x.writes | x.defines;
        has_frame |= x.writes & X86_BIT(X86_RSP);
    }
    return SIGN_NONE;
}

bool follows_function_end(const struct code_image *image, uint32_t address)
{
    static const struct {
        uint8_t distance, byte;
    } ends[] = {{1, 0xc3}, {1, 0xcc}, {1, 0x90}, {1, 0x00}, {1, 0xc0}, {2, 0xeb}, {5, 0xe9}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct span bytes = code_image_bytes(image, address - ends[i].distance);
        if (!bytes.size || bytes.data[0] == ends[i].byte)
            return true;
    }
    return false;
}
