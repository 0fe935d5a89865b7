// Microsoft does not document its decoration. This follows what clang writes for it, and tests
// compare the result with llvm-undname.
#pragma once

#include "base/arena.h"

enum { MSVC_REMEMBERED = 10 };

// A digit stands for one of the first ten names, or parameter types, of a symbol or a template.
struct msvc_memory {
    const char *names[MSVC_REMEMBERED], *types[MSVC_REMEMBERED];
    size_t name_count, type_count;
};

// After a failure there is no more input, so that every loop ends.
struct msvc_parser {
    const char *at;
    struct msvc_memory memory;
    size_t depth, written;
    bool failed;
    struct arena arena;
};

// C's declarators put a type on both sides of a name.
struct msvc_type {
    const char *left, *right;
    const char *convention; // Not null: it is a function, and `left` is its result.
    bool is_array;
};

struct msvc_function {
    struct msvc_type result;
    const char *convention;
    const char *parameters; // With their brackets, and what qualifies `this`.
};

const char *msvc_fail(struct msvc_parser *parser); // Gives "".
char msvc_next(struct msvc_parser *parser);

static inline bool msvc_take(struct msvc_parser *parser, const char *prefix)
{
    const char *at = parser->at;
    for (; *prefix; prefix++, at++)
        if (*at != *prefix)
            return false;
    parser->at = at;
    return true;
}

// Takes only %s, and is several times faster than printf.
const char *msvc_text(struct msvc_parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);

// Limit nesting. Call the second only when the first gave true.
bool msvc_enter(struct msvc_parser *parser);
void msvc_leave(struct msvc_parser *parser);

const char *msvc_decimal(struct msvc_parser *parser, int64_t number);

int64_t msvc_number(struct msvc_parser *parser);
const char *msvc_type_name(struct msvc_parser *parser);
const char *msvc_qualifiers(struct msvc_parser *parser); // Each with a space in front.
struct msvc_type msvc_type(struct msvc_parser *parser);
struct msvc_function msvc_function(struct msvc_parser *parser, bool has_this);

// `name` may be "".
const char *msvc_declare(struct msvc_parser *parser, struct msvc_type type, const char *name);
