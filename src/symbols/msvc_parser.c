#include "symbols/msvc_parser.h"

#include <ctype.h>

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

const char *msvc_text(struct msvc_parser *parser, const char *format, ...)
{
    if (parser->failed || parser->written > MAX_WRITTEN)
        return msvc_fail(parser);
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(&parser->arena, format, args);
    va_end(args);
    parser->written += strlen(text);
    return text;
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
