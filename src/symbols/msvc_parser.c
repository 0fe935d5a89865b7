#include "symbols/msvc_parser.h"

#include <ctype.h>
#include <inttypes.h>

// Remembered names can double the text at every level.
enum { MAX_DEPTH = 128, MAX_WRITTEN = 4 << 20 };

const char *msvc_fail(struct msvc_parser *parser)
{
    parser->failed = true;
    return parser->at = "";
}

bool msvc_take(struct msvc_parser *parser, const char *prefix)
{
    size_t size = strlen(prefix);
    bool matches = strncmp(parser->at, prefix, size) == 0;
    parser->at += matches ? size : 0;
    return matches;
}

char msvc_next(struct msvc_parser *parser)
{
    return *(*parser->at ? parser->at++ : msvc_fail(parser));
}

// Gives the size of the text, and writes it unless `out` is NULL.
static size_t expand(char *out, const char *format, va_list args)
{
    size_t size = 0;
    for (; *format; format++) {
        const char *piece = *format == '%' ? va_arg(args, const char *) : format;
        size_t piece_size = *format == '%' ? strlen(piece) : 1;
        format += *format == '%';
        if (out)
            memcpy(out + size, piece, piece_size);
        size += piece_size;
    }
    return size;
}

const char *msvc_text(struct msvc_parser *parser, const char *format, ...)
{
    if (parser->failed || parser->written > MAX_WRITTEN)
        return msvc_fail(parser);
    va_list args;
    va_start(args, format);
    size_t size = expand(NULL, format, args);
    va_end(args);
    char *text = arena_alloc(&parser->arena, size + 1, 1);
    va_start(args, format);
    expand(text, format, args);
    va_end(args);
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
        value = (uint64_t)(msvc_next(parser) - '0' + 1);
    } else {
        while (*parser->at >= 'A' && *parser->at <= 'P')
            value = value << 4 | (uint64_t)(msvc_next(parser) - 'A');
        if (!msvc_take(parser, "@"))
            msvc_fail(parser);
    }
    return (int64_t)(is_negative ? -value : value);
}
