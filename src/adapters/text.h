// UTF-8 text in a fixed array. It always ends with a zero, and what does not fit is dropped.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct text {
    char *start;
    size_t length, capacity;
};

#define TEXT_IN(array) ((struct text){memset(array, 0, 1), 0, sizeof(array)})

void text_add(struct text *text, const char *more);
void text_add_part(struct text *text, const char *more, size_t length);
void text_add_number(struct text *text, uintptr_t number, unsigned base);

// Stops at a zero, or after `limit` units. Gives the whole text.
const char *text_add_utf16(struct text *text, const uint16_t *more, size_t limit);

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
