#include "symbols/demangle.h"

#include "symbols/demangle_msvc.h"
#include "symbols/demangle_pascal.h"

#include <ctype.h>
#include <libiberty/demangle.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void collect(const char *piece, size_t size, void *out)
{
    buffer_bytes(out, piece, size);
}

static bool demangle_d(struct buffer *out, const char *symbol)
{
    char *name = dlang_demangle(symbol, DMGL_PARAMS);
    if (!name)
        return false;
    buffer_bytes(out, name, strlen(name));
    free(name);
    return true;
}

static bool demangle_any(struct buffer *out, const char *symbol, bool with_types)
{
    if (symbol[0] == '?')
        return demangle_msvc(out, symbol, with_types);
    if (starts_with(symbol, "_R"))
        return rust_demangle_callback(symbol, 0, collect, out);
    if (starts_with(symbol, "_Z")) {
        // Rust's older names are also valid C++ names, with a hash as their last part.
        if (strstr(symbol, "17h") && rust_demangle_callback(symbol, 0, collect, out))
            return true;
        out->count = 0;
        int options = with_types ? DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE : DMGL_ANSI;
        return cplus_demangle_v3_callback(symbol, options, collect, out);
    }
    return (starts_with(symbol, "_D") && demangle_d(out, symbol)) || demangle_pascal(out, symbol);
}

static const char *readable_name(struct arena *owner, const char *symbol, bool with_types)
{
    const char *version = symbol[0] == '_' ? strchr(symbol, '@') : NULL;
    const char *plain = symbol;
    if (version)
        plain = arena_text(owner, (struct span){(const uint8_t *)symbol, version - symbol});
    struct buffer out = {0};
    const char *name = symbol;
    if (demangle_any(&out, plain, with_types) && out.count) {
        buffer_text(&out, version ? version : "");
        name = arena_copy(owner, out.items, out.count);
    }
    vec_free(&out);
    return name;
}

const char *demangle(struct arena *owner, const char *symbol)
{
    return readable_name(owner, symbol, true);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

// The length of "operator" and its sign, whose brackets are not brackets; 0 for other text.
static size_t operator_length(const char *at)
{
    if (*at != 'o' || !starts_with(at, "operator") || is_word_character(at[8]))
        return 0;
    return 8 + (starts_with(at + 8, "()") ? 2 : strspn(at + 8, "<>=-"));
}

// `at` points at an opening bracket. Gives the text after its partner.
static const char *skip_brackets(const char *at)
{
    size_t rounds = 0, angles = 0;
    do {
        size_t sign = operator_length(at);
        if (sign || starts_with(at, "->")) {
            at += sign ? sign : 2;
            continue;
        }
        if (*at == '(' || *at == '[')
            rounds++;
        else if ((*at == ')' || *at == ']') && rounds)
            rounds--;
        else if (*at == '<' && !rounds)
            angles++;
        else if (*at == '>' && !rounds && angles)
            angles--;
        at++;
    } while (*at && (rounds || angles));
    return at;
}

static bool starts_compiler_mark(const char *at)
{
    static const char *const marks[] = {".isra",   ".constprop",  ".part",
                                        ".cold",   ".lto_priv",   ".llvm",
                                        ".__uniq", ".localalias", ".specialized"};
    for (size_t i = 0; *at == '.' && i < COUNT_OF(marks); i++) {
        const char *rest = starts_with(at, marks[i]) ? at + strlen(marks[i]) : "?";
        if (!*rest || (*rest == '.' && isdigit((unsigned char)rest[1])))
            return true;
    }
    return false;
}

const char *demangle_short(struct arena *owner, const char *symbol)
{
    const char *name = readable_name(owner, symbol, false);
    char *result = arena_alloc(owner, strlen(name) + 1, 1);
    char *out = result;
    // Brackets after a name hold its arguments. Others, as in "(anonymous namespace)", stay.
    bool after_name = false;
    for (const char *at = name; *at && !(after_name && (*at == '@' || starts_compiler_mark(at)));) {
        size_t sign = out > result && is_word_character(out[-1]) ? 0 : operator_length(at);
        size_t lead = starts_with(at, "::<") ? 2 : starts_with(at, "!(") || starts_with(at, " <");
        if (sign) {
            out = (char *)memcpy(out, at, sign) + sign;
            at += sign;
            after_name = true;
        } else if (after_name && (lead || *at == '<' || *at == '(' || starts_with(at, "[abi:"))) {
            at = skip_brackets(at + lead);
            at += starts_with(at, " const") && !is_word_character(at[6]) ? 6 : 0;
        } else {
            after_name = is_word_character(*at) || (after_name && strchr("+-*/%^&|~!=,[]", *at));
            *out++ = *at++;
        }
    }
    return result;
}
