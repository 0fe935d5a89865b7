#include "symbols/msvc_parser.h"

#include <ctype.h>
#include <inttypes.h>

// Remembered names can double the text at every level.
enum { MAX_DEPTH = 128, MAX_WRITTEN = 4 << 20 };
enum { MOST_PIECES = 16 }; // More than any format has.

const char *msvc_fail(struct msvc_parser *parser)
{
    parser->failed = true;
    return parser->at = "";
}

char msvc_next(struct msvc_parser *parser)
{
    return *(*parser->at ? parser->at++ : msvc_fail(parser));
}

const char *msvc_text(struct msvc_parser *parser, const char *format, ...)
{
    if (parser->failed || parser->written > MAX_WRITTEN)
        return msvc_fail(parser);
    struct span pieces[MOST_PIECES];
    size_t count = 0, size = 0;
    va_list args;
    va_start(args, format);
    while (*format && count < MOST_PIECES) {
        struct span piece = {(const uint8_t *)format, 0};
        if (*format == '%') {
            const char *text = va_arg(args, const char *);
            piece = *text ? span_of_text(text) : piece;
            format += 2;
        } else {
            for (; *format && *format != '%'; format++)
                piece.size++;
        }
        pieces[count] = piece;
        count += piece.size != 0;
        size += piece.size;
    }
    va_end(args);
    char *text = arena_alloc(&parser->arena, size + 1, 1), *out = text;
    for (size_t i = 0; i < count; out += pieces[i++].size)
        memcpy(out, pieces[i].data, pieces[i].size);
    parser->written += size + 1;
    return text;
}

const char *msvc_decimal(struct msvc_parser *parser, int64_t number)
{
    return arena_printf(&parser->arena, "%" PRId64, number);
}

bool msvc_enter(struct msvc_parser *parser)
{
    if (parser->depth == MAX_DEPTH)
        msvc_fail(parser);
    parser->depth += !parser->failed;
    return !parser->failed;
}

void msvc_leave(struct msvc_parser *parser)
{
    parser->depth--;
}

// "?" for minus; then a digit for 1 to 10, or hexadecimal in the letters A to P, ended by "@".
int64_t msvc_number(struct msvc_parser *parser)
{
    bool is_negative = msvc_take(parser, "?");
    uint64_t value = 0;
    if (isdigit((unsigned char)*parser->at)) {
        value = (uint64_t)msvc_next(parser) - '0' + 1;
    } else {
        while (*parser->at >= 'A' && *parser->at <= 'P')
            value = value << 4 | (uint64_t)(msvc_next(parser) - 'A');
        if (!msvc_take(parser, "@"))
            msvc_fail(parser);
    }
    return (int64_t)(is_negative ? -value : value);
}
