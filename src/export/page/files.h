// The files of web/, which the build embeds.
#pragma once

#include <stdint.h>

struct page_file {
    const char *name; // Relative to web/. NULL ends the array.
    const uint8_t *start, *end;
};

extern const struct page_file page_files[];
