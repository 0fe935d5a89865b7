#include "adapters/text.h"

void text_add_part(struct text *text, const char *more, size_t length)
{
    if (length >= text->capacity - text->length) {
        length = text->capacity - text->length - 1;
        while (length && (more[length] & 0xc0) == 0x80)
            length--;
        text->capacity = text->length + length + 1;
    }
    memcpy(text->start + text->length, more, length);
    text->length += length;
    text->start[text->length] = 0;
}

void text_add(struct text *text, const char *more)
{
    text_add_part(text, more, strlen(more));
}

void text_add_number(struct text *text, uintptr_t number, unsigned base)
{
    if (number >= base)
        text_add_number(text, number / base, base);
    text_add_part(text, &"0123456789abcdef"[number % base], 1);
}

static void add_character(struct text *text, uint32_t character)
{
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];
    for (size_t i = length - 1; i; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(leads[length] | character);
    text_add_part(text, bytes, length);
}

const char *text_add_utf16(struct text *text, const uint16_t *more, size_t limit)
{
    enum { HIGH = 0xd800 >> 10, LOW = 0xdc00 >> 10, REPLACEMENT = 0xfffd };
    for (size_t i = 0; more && i < limit && more[i]; i++) {
        uint32_t character = more[i];
        if (character >> 10 == HIGH && i + 1 < limit && more[i + 1] >> 10 == LOW)
            character = 0x10000 + ((character & 0x3ff) << 10 | (more[++i] & 0x3ff));
        else if (character >> 10 == HIGH || character >> 10 == LOW)
            character = REPLACEMENT;
        add_character(text, character);
    }
    return text->start;
}
