#include "base/text.h"

uint32_t text_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return TEXT_BAD_BYTE + bytes[0];
    size_t extra = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3fU >> extra);
    for (size_t i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return TEXT_BAD_BYTE + bytes[0];
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = character >= 0xd800 && character < 0xe000;
    if (character < smallest[extra] || character >= TEXT_BAD_BYTE || is_surrogate)
        return TEXT_BAD_BYTE + bytes[0];
    *text += extra;
    return character;
}

// C1 controls, line separators, and the marks that reorder the text around them.
static bool is_wide_control(uint32_t character)
{
    return (character >= 0x80 && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

size_t text_escape_length(uint32_t character)
{
    if (character < ' ' || character == 0x7f || character >= TEXT_BAD_BYTE)
        return strlen("\\xNN");
    return is_wide_control(character) ? strlen("\\uNNNN") : 0;
}

void text_append_printable(struct buffer *out, const char *text)
{
    while (*text) {
        const char *start = text;
        while (*text >= ' ' && *text < 0x7f)
            text++;
        if (text > start) {
            buffer_bytes(out, start, (size_t)(text - start));
            continue;
        }
        uint32_t character = text_next(&text);
        if (is_wide_control(character))
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else if (text_escape_length(character))
            buffer_printf(out, "\\x%02x", (unsigned)(character & 0xff));
        else
            buffer_bytes(out, start, (size_t)(text - start));
    }
}

static bool is_plain_json(char byte)
{
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '<';
}

void text_append_json(struct buffer *out, const char *text)
{
    vec_push(out, '"');
    while (*text) {
        const char *start = text;
        while (is_plain_json(*text))
            text++;
        if (text > start) {
            buffer_bytes(out, start, (size_t)(text - start));
            continue;
        }
        uint32_t character = text_next(&text);
        if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", (int)character);
        else if (character >= TEXT_BAD_BYTE)
            text_append(out, "\\ufffd");
        else if (character == '<' ? *text == '/' || *text == '!'
                                  : character < 0x80 || is_wide_control(character))
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else
            buffer_bytes(out, start, (size_t)(text - start));
    }
    vec_push(out, '"');
}

void text_append_csv(struct buffer *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first);
    bool is_quoted = strpbrk(text, ",;\""); // Some spreadsheets split at semicolons.
    struct buffer printable = {};
    text_append_printable(&printable, text);
    if (is_quoted)
        vec_push(out, '"');
    if (is_formula)
        vec_push(out, '\'');
    vec_each (byte, &printable) {
        if (*byte == '"')
            vec_push(out, '"');
        vec_push(out, *byte);
    }
    if (is_quoted)
        vec_push(out, '"');
    vec_free(&printable);
}

void text_append_shell_word(struct buffer *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:=,@%";
    if (*text && !text[strspn(text, plain)]) {
        text_append(out, text);
        return;
    }
    vec_push(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            text_append(out, "'\\'");
        vec_push(out, (uint8_t)*text);
    }
    vec_push(out, '\'');
}

void text_append_decimal(struct buffer *out, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    buffer_bytes(out, digits + first, sizeof digits - first);
}

const char *text_of(struct buffer *buffer)
{
    vec_reserve(buffer, buffer->count + 1);
    buffer->items[buffer->count] = 0;
    return (const char *)buffer->items;
}
