#pragma once

#include "base/memory.h"
#include "base/span.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Reads all of the text, so that the sanitizer sees one that is not terminated.
static inline void fuzz_touch(const char *text)
{
    volatile size_t size = text ? strlen(text) : 0;
    (void)size;
}
