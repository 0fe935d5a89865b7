// Memory that is freed all at once. A zeroed arena is ready for use, by one thread at a time.
#pragma once

#include "base/printf_like.h"
#include "base/span.h"

#include <stdarg.h>

struct arena {
    struct arena_block *blocks;
    uint8_t *next;
    size_t left;
};

// Zeroed, and aligned to 16 bytes.
void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_text(struct arena *arena, struct span text); // Adds the terminating zero.
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

void arena_free(struct arena *arena);
