// Takes text apart where it lies. Each function shortens the span that it is given.
#pragma once

#include "base/span.h"

#include <stdckdint.h>

static inline bool words_is_blank(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline void words_skip(struct span *text, size_t size)
{
    if (size)
        *text = (struct span){text->data + size, text->size - size};
}

static inline void words_skip_blanks(struct span *text)
{
    while (text->size && words_is_blank(*text->data))
        words_skip(text, 1);
}

static inline struct span words_trimmed(struct span text)
{
    words_skip_blanks(&text);
    while (text.size && words_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline bool words_take(struct span *text, const char *prefix)
{
    struct span wanted = span_of_text(prefix);
    bool matches = span_equal(span_slice(*text, 0, wanted.size), wanted);
    words_skip(text, matches ? wanted.size : 0);
    return matches;
}

static inline void words_skip_byte_order_mark(struct span *text)
{
    words_take(text, "\xef\xbb\xbf");
}

// The next line that is not blank, trimmed. Empty at the end.
static inline struct span words_next_line(struct span *text)
{
    words_skip_blanks(text);
    struct span line = {text->data, 0};
    while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    words_skip(text, line.size);
    return words_trimmed(line);
}

// Empty at the end.
static inline struct span words_next(struct span *text)
{
    words_skip_blanks(text);
    struct span word = {text->data, 0};
    while (word.size < text->size && !words_is_blank(word.data[word.size]))
        word.size++;
    words_skip(text, word.size);
    return word;
}

// Takes blanks, and then digits in base 10 or 16. False when there are none, or too many.
static inline bool words_take_number(struct span *text, unsigned base, uint64_t *value)
{
    words_skip_blanks(text);
    size_t size = 0;
    bool overflows = false;
    for (*value = 0; size < text->size; size++) {
        unsigned decimal = text->data[size] - (unsigned)'0';
        unsigned letter = (text->data[size] | 0x20) - (unsigned)'a';
        if (decimal > 9 && (base == 10 || letter > 5))
            break;
        overflows |= ckd_mul(value, *value, base);
        overflows |= ckd_add(value, *value, decimal <= 9 ? decimal : letter + 10);
    }
    words_skip(text, size);
    return size && !overflows;
}

// Where `wanted` first occurs; the size of the text when it does not.
static inline size_t words_find(struct span text, const char *wanted)
{
    for (struct span rest = text; rest.size; words_skip(&rest, 1)) {
        const uint8_t *first = memchr(rest.data, *wanted, rest.size);
        if (!first)
            break;
        words_skip(&rest, (size_t)(first - rest.data));
        if (words_take(&rest, wanted))
            return (size_t)(first - text.data);
    }
    return text.size;
}
