#include "symbols/demangle.h"

#include "binary/pe.h"
#include "symbols/demangle_msvc.h"
#include "symbols/demangle_pascal.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

// libiberty's own limit leaves names of over 1,024 bytes mangled, and real programs have them.
enum { LONGEST_SYMBOL = 8192, LONGEST_NAME = 1 << 20 };
enum { USUAL_NAME_BYTES = 512 };

// A symbol can refer to its own parts, and so double its name's length every few bytes.
struct collector {
    struct buffer *out;
    jmp_buf too_long;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void collect(const char *piece, size_t size, void *context)
{
    struct collector *collector = context;
    buffer_bytes(collector->out, piece, size);
    if (collector->out->count > LONGEST_NAME)
        longjmp(collector->too_long, 1);
}

static bool run_libiberty(int (*demangler)(const char *, int, demangle_callbackref, void *),
                          struct buffer *out, const char *symbol, int options)
{
    struct collector collector;
    collector.out = out;
    out->count = 0;
    if (setjmp(collector.too_long))
        return false;
    return demangler(symbol, options, collect, &collector);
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

// Rust's older names are also valid C++ names, with a hash as their last part.
static bool demangle_itanium(struct buffer *out, const char *symbol, bool with_types)
{
    int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (with_types ? DMGL_PARAMS | DMGL_VERBOSE : 0);
    return (strstr(symbol, "17h") && run_libiberty(rust_demangle_callback, out, symbol, 0)) ||
           run_libiberty(cplus_demangle_v3_callback, out, symbol, options);
}

static bool demangle_any(struct buffer *out, const char *symbol, bool with_types)
{
    if (strlen(symbol) > LONGEST_SYMBOL)
        return false;
    if (symbol[0] == '?')
        return demangle_msvc(out, symbol, with_types);
    if (symbol[0] == '@')
        return demangle_delphi(out, symbol);
    if (starts_with(symbol, "_Z"))
        return demangle_itanium(out, symbol, with_types);
    if (starts_with(symbol, "_R"))
        return run_libiberty(rust_demangle_callback, out, symbol, 0);
    return (starts_with(symbol, "_D") && demangle_d(out, symbol)) || demangle_pascal(out, symbol);
}

// Exports and DWARF keep the marks of Windows' calling conventions, but not cdecl's underscore.
static const char *without_convention(struct arena *owner, const char *symbol)
{
    const char *mark = symbol[0] == '?' ? nullptr : strrchr(symbol, '@');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return symbol;
    struct span name = pe_undecorate(PE_MACHINE_386, span_of_text(symbol));
    if (starts_with(symbol, "_Z") && !islower((unsigned char)symbol[2]))
        name = span_slice(span_of_text(symbol), 0, strcspn(symbol, "@"));
    return arena_text(owner, name);
}

static const char *readable_name(struct arena *owner, const char *symbol, bool with_types)
{
    symbol = without_convention(owner, symbol);
    const char *version = symbol[0] == '_' ? strchr(symbol, '@') : nullptr;
    const char *plain = symbol;
    if (version)
        plain = arena_text(owner, (struct span){(const uint8_t *)symbol, version - symbol});
    struct buffer out = {};
    vec_reserve(&out, USUAL_NAME_BYTES);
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
