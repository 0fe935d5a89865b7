// What the first bytes at an address say about whether a function starts there.
#pragma once

#include "arch/survey.h"

enum entry_sign {
    SIGN_OF_DATA,     // They are a pointer into the image.
    SIGN_OF_INTERIOR, // The code uses a frame, a preserved register or flags that it has not set.
    SIGN_NONE,
    SIGN_OF_PROLOGUE, // It sets up a frame pointer.
};

enum entry_sign read_entry_sign(const struct code_image *image, struct x86_decoder *decoder,
                                uint32_t address);

// Whether the bytes before the address could be the end of a function, or padding.
bool follows_function_end(const struct code_image *image, uint32_t address);
