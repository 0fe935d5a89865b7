#pragma once

#include <stdint.h>

enum { SOURCE_MAX_FRAMES = 256 };

struct source_frame {
    const char *symbol; // Mangled; null when it is not known.
    const char *file;   // Null when it is not known.
    uint32_t line;      // 0 when it is not known.
};
