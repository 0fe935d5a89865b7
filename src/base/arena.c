#include "base/arena.h"

#include "base/memory.h"

#include <stdckdint.h>
#include <stdio.h>

enum { BLOCK_BYTES = 64 * 1024, ALIGNMENT = 16 };

struct arena_block {
    struct arena_block *previous;
    alignas(ALIGNMENT) uint8_t bytes[];
};

static uint8_t *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_zeroed(1, sizeof *block + size);
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (ckd_mul(&size, count, item_size) || size > SIZE_MAX / 2)
        size = SIZE_MAX / 2; // Reported as running out of memory.
    size = align_up(size ? size : 1, ALIGNMENT);
    if (size > BLOCK_BYTES / 4)
        return add_block(arena, size);
    if (size > arena->left) {
        arena->next = add_block(arena, BLOCK_BYTES);
        arena->left = BLOCK_BYTES;
    }
    void *result = arena->next;
    arena->next += size;
    arena->left -= size;
    return result;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(struct arena *arena, struct span text)
{
    char *copy = arena_alloc(arena, text.size + 1, 1);
    return text.size ? memcpy(copy, text.data, text.size) : copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){};
}
