// The bytes between and inside functions that only align what follows.
#pragma once

#include "arch/x86_decode.h"

// The first address from `at` on that is not a no-op, or `limit`.
uint32_t skip_no_ops(const struct code_image *image, struct x86_decoder *decoder, uint32_t at,
                     uint32_t limit);

// Likewise, and zeros that reach up to `limit` are skipped too.
uint32_t skip_padding(const struct code_image *image, struct x86_decoder *decoder, uint32_t at,
                      uint32_t limit);
