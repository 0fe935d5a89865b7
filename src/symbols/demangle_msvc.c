#include "symbols/demangle_msvc.h"

#include "base/text.h"
#include "symbols/msvc_parser.h"

#include <ctype.h>

// By their code: 0 to 9, then A to Z.
// clang-format off
static const char *const operators[36] = {
    nullptr, nullptr, "operator new", "operator delete", "operator=", "operator>>", "operator<<",
    "operator!", "operator==", "operator!=", "operator[]", nullptr, "operator->", "operator*",
    "operator++", "operator--", "operator-", "operator+", "operator&", "operator->*", "operator/",
    "operator%", "operator<", "operator<=", "operator>", "operator>=", "operator,", "operator()",
    "operator~", "operator^", "operator|", "operator&&", "operator||", "operator*=", "operator+=",
    "operator-="};
static const char *const underscore_operators[36] = {
    "operator/=", "operator%=", "operator>>=", "operator<<=", "operator&=", "operator|=",
    "operator^=", "`vftable'", "`vbtable'", "`vcall'", nullptr, nullptr, nullptr, "`vbase dtor'",
    "`vector deleting dtor'", "`default ctor closure'", "`scalar deleting dtor'",
    "`vector ctor iterator'", "`vector dtor iterator'", "`vector vbase ctor iterator'",
    "`virtual displacement map'", "`eh vector ctor iterator'", "`eh vector dtor iterator'",
    "`eh vector vbase ctor iterator'", "`copy ctor closure'", nullptr, nullptr, nullptr, "`local vftable'",
    "`local vftable ctor closure'", "operator new[]", "operator delete[]"};
// clang-format on

// Some names are completed by what follows them.
enum name_role { PLAIN, CONSTRUCTOR, DESTRUCTOR, CONVERSION };

struct name {
    const char *text;
    enum name_role role;
};

struct symbol {
    const char *name, *with_parameters, *declaration;
};

static struct symbol read_symbol(struct msvc_parser *parser);

static const char *read_decimal(struct msvc_parser *parser)
{
    return msvc_decimal(parser, msvc_number(parser));
}

static const char *remember(struct msvc_parser *parser, const char *name)
{
    struct msvc_memory *memory = &parser->memory;
    for (size_t i = 0; i < memory->name_count; i++)
        if (strcmp(memory->names[i], name) == 0)
            return name;
    if (memory->name_count < MSVC_REMEMBERED)
        memory->names[memory->name_count++] = name;
    return name;
}

static const char *read_identifier(struct msvc_parser *parser)
{
    const char *start = parser->at, *end = strchr(start, '@');
    if (!end || end == start)
        return msvc_fail(parser);
    parser->at = end + 1;
    return arena_text(&parser->arena, (struct span){(const uint8_t *)start, (size_t)(end - start)});
}

static const char *read_simple_name(struct msvc_parser *parser)
{
    const char *name;
    if (isdigit((unsigned char)*parser->at)) {
        size_t index = (size_t)(msvc_next(parser) - '0');
        name = index < parser->memory.name_count ? parser->memory.names[index] : msvc_fail(parser);
    } else {
        name = remember(parser, read_identifier(parser));
    }
    return name[0] == '?' && name[1] == 'A' ? "`anonymous namespace'" : name;
}

static struct name read_operator(struct msvc_parser *parser)
{
    if (msvc_take(parser, "__K"))
        return (struct name){msvc_text(parser, "operator \"\"%s", read_identifier(parser)), PLAIN};
    if (msvc_take(parser, "__L"))
        return (struct name){"operator co_await", PLAIN};
    if (msvc_take(parser, "__M"))
        return (struct name){"operator<=>", PLAIN};
    const char *const *table = msvc_take(parser, "_") ? underscore_operators : operators;
    unsigned char code = (unsigned char)msvc_next(parser);
    if (table == operators && (code == '0' || code == '1' || code == 'B'))
        return (struct name){"", code == '0' ? CONSTRUCTOR : code == '1' ? DESTRUCTOR : CONVERSION};
    const char *text = isdigit(code)                ? table[code - '0']
                       : code >= 'A' && code <= 'Z' ? table[code - 'A' + 10]
                                                    : nullptr;
    return (struct name){text ? text : msvc_fail(parser), PLAIN};
}

// A pointer to a member: perhaps a function, and then offsets.
static const char *read_member_argument(struct msvc_parser *parser, char code)
{
    const char *list = code >= 'H' && *parser->at == '?' ? read_symbol(parser).with_parameters : "";
    for (int offsets = code >= 'H' ? code - 'G' : code - 'D'; offsets; offsets--)
        list = msvc_text(parser, "%s%s%s", list, *list ? ", " : "", read_decimal(parser));
    return msvc_text(parser, "{%s}", list);
}

static const char *read_argument(struct msvc_parser *parser)
{
    if (msvc_take(parser, "$M"))
        msvc_type(parser); // Of an `auto` parameter, whose value follows.
    else if (parser->at[0] != '$' || parser->at[1] == '$' || !msvc_take(parser, "$"))
        return msvc_declare(parser, msvc_type(parser), "");
    char code = msvc_next(parser);
    if (code == '0')
        return read_decimal(parser);
    if (code == '1' || code == 'E')
        return msvc_text(parser, "%s%s", code == '1' ? "&" : "",
                         read_symbol(parser).with_parameters);
    return code >= 'F' && code <= 'J' ? read_member_argument(parser, code) : msvc_fail(parser);
}

static struct name read_template(struct msvc_parser *parser)
{
    struct msvc_memory outer = parser->memory;
    parser->memory.name_count = parser->memory.type_count = 0;
    struct name name = msvc_take(parser, "?") ? read_operator(parser)
                                              : (struct name){read_simple_name(parser), PLAIN};
    const char *list = "";
    while (!parser->failed && !msvc_take(parser, "@")) {
        if (msvc_take(parser, "$S") || msvc_take(parser, "$$V") || msvc_take(parser, "$$$V") ||
            msvc_take(parser, "$$Z"))
            continue; // An empty pack, or the end of one.
        const char *next = read_argument(parser);
        list = *list ? msvc_text(parser, "%s, %s", list, next) : next;
    }
    parser->memory = outer;
    name.text = msvc_text(parser, "%s<%s>", name.text, list);
    return name;
}

// "?", a number, and "?" again introduce the function that something is local to.
static bool starts_local_scope(const char *at)
{
    if (*at++ != '?')
        return false;
    size_t letters = strspn(at, "ABCDEFGHIJKLMNOP");
    return at[letters] == '@' ? at[letters + 1] == '?'
                              : isdigit((unsigned char)*at) && at[1] == '?';
}

static const char *read_scope(struct msvc_parser *parser)
{
    if (msvc_take(parser, "?$"))
        return remember(parser, read_template(parser).text);
    if (!starts_local_scope(parser->at))
        return read_simple_name(parser);
    msvc_take(parser, "?");
    const char *number = read_decimal(parser);
    msvc_take(parser, "?");
    return msvc_text(parser, "`%s'::`%s'", read_symbol(parser).declaration, number);
}

// Scopes come innermost first. Gives them outermost first, each followed by "::".
static const char *read_scopes(struct msvc_parser *parser, const char **innermost)
{
    const char *scopes = *innermost = "";
    while (!parser->failed && !msvc_take(parser, "@")) {
        const char *scope = read_scope(parser);
        *innermost = *scopes ? *innermost : scope;
        scopes = msvc_text(parser, "%s::%s", scope, scopes);
    }
    return scopes;
}

const char *msvc_type_name(struct msvc_parser *parser)
{
    const char *name = read_scope(parser), *innermost;
    const char *scopes = read_scopes(parser, &innermost);
    return *scopes ? msvc_text(parser, "%s%s", scopes, name) : name;
}

static struct name read_own_name(struct msvc_parser *parser)
{
    struct name name = msvc_take(parser, "?$")  ? read_template(parser)
                       : msvc_take(parser, "?") ? read_operator(parser)
                                                : (struct name){read_simple_name(parser), PLAIN};
    const char *owner;
    const char *scopes = read_scopes(parser, &owner);
    const char *stem = name.role == PLAIN ? "" : name.role == CONVERSION ? "operator" : owner;
    name.text =
        msvc_text(parser, "%s%s%s%s", scopes, name.role == DESTRUCTOR ? "~" : "", stem, name.text);
    return name;
}

static const char *const access_words[] = {"private: ", "protected: ", "public: ", ""};

static struct symbol read_variable(struct msvc_parser *parser, const char *name)
{
    size_t storage = min_u64((uint64_t)(msvc_next(parser) - '0'), 3);
    bool is_pointer = *parser->at && strchr("APQRS", *parser->at);
    struct msvc_type type = msvc_type(parser);
    const char *qualifiers = msvc_qualifiers(parser);
    if (!is_pointer)
        type.left = msvc_text(parser, "%s%s", type.left, qualifiers);
    return (struct symbol){name, name,
                           msvc_text(parser, "%s%s%s", access_words[storage],
                                     storage < 3 ? "static " : "",
                                     msvc_declare(parser, type, name))};
}

// What a thunk does to `this` before it goes on to the function.
static const char *read_adjustment(struct msvc_parser *parser, const char *kind, int count)
{
    const char *list = "";
    for (; count; count--)
        list = msvc_text(parser, "%s%s%s", list, *list ? ", " : "",
                         msvc_decimal(parser, (int32_t)msvc_number(parser)));
    return msvc_text(parser, "`%s{%s}'", kind, list);
}

static struct symbol read_function(struct msvc_parser *parser, struct name name)
{
    enum { MEMBER, STATIC, VIRTUAL, THUNK, GLOBAL_ACCESS = 3 };
    static const char *const kind_words[] = {"", "static ", "virtual ", "virtual "};
    const char *linkage = msvc_take(parser, "$$J0") ? "extern \"C\" " : "", *adjustment;
    unsigned access, kind = THUNK;
    if (msvc_take(parser, "$")) {
        bool is_extended = msvc_take(parser, "R");
        access = (unsigned)(msvc_next(parser) - '0') / 2;
        adjustment =
            read_adjustment(parser, is_extended ? "vtordispex" : "vtordisp", 2 + 2 * is_extended);
    } else {
        unsigned code = (unsigned)(msvc_next(parser) - 'A');
        access = code / 8;
        kind = code / 2 % 4;
        adjustment = kind == THUNK ? read_adjustment(parser, "adjustor", 1) : "";
    }
    if (access > GLOBAL_ACCESS)
        return (struct symbol){msvc_fail(parser), "", ""};
    struct msvc_function function =
        msvc_function(parser, access != GLOBAL_ACCESS && kind != STATIC);
    if (name.role == CONVERSION)
        name.text =
            msvc_text(parser, "%s %s", name.text, msvc_declare(parser, function.result, ""));
    const char *signature = msvc_text(parser, "%s%s%s", name.text, adjustment, function.parameters);
    if (parser->depth == 1) // Only a symbol inside another is shown as a declaration.
        return (struct symbol){name.text, signature, signature};
    function.result.convention = function.convention;
    return (struct symbol){name.text, signature,
                           msvc_text(parser, "%s%s%s%s%s", kind == THUNK ? "[thunk]: " : "",
                                     access_words[access], kind_words[kind], linkage,
                                     msvc_declare(parser, function.result, signature))};
}

// The functions that construct and destroy a global.
static struct symbol read_global_helper(struct msvc_parser *parser, const char *purpose)
{
    const char *name;
    if (parser->at[0] == '?' && parser->at[1] != '$') {
        name = msvc_text(parser, "`%s", read_symbol(parser).declaration);
        msvc_take(parser, "@@");
    } else {
        name = msvc_text(parser, "'%s", read_own_name(parser).text);
    }
    return read_function(
        parser, (struct name){msvc_text(parser, "`dynamic %s for %s''", purpose, name), PLAIN});
}

static struct symbol read_encoding(struct msvc_parser *parser)
{
    if (msvc_take(parser, "?__E"))
        return read_global_helper(parser, "initializer");
    if (msvc_take(parser, "?__F"))
        return read_global_helper(parser, "atexit destructor");
    struct name name = read_own_name(parser);
    if (*parser->at >= '0' && *parser->at <= '4')
        return read_variable(parser, name.text);
    if (msvc_take(parser, "9"))
        return (struct symbol){name.text, name.text,
                               msvc_text(parser, "extern \"C\" %s", name.text)};
    if (msvc_take(parser, "6") || msvc_take(parser, "7")) {
        parser->at += strlen(parser->at); // The bases that a table is for.
        return (struct symbol){name.text, name.text, name.text};
    }
    if (!msvc_take(parser, "$B"))
        return read_function(parser, name);
    const char *slot = msvc_text(parser, "%s{%s, {flat}}", name.text, read_decimal(parser));
    msvc_take(parser, "A");
    msvc_next(parser); // The calling convention.
    return (struct symbol){name.text, slot, slot};
}

static struct symbol read_symbol(struct msvc_parser *parser)
{
    if (!msvc_take(parser, "?") || !msvc_enter(parser))
        return (struct symbol){msvc_fail(parser), "", ""};
    struct symbol symbol = read_encoding(parser);
    msvc_leave(parser);
    return symbol;
}

bool demangle_msvc(struct buffer *out, const char *symbol, bool with_parameters)
{
    alignas(16) uint8_t memory[2048] = {}; // Spares most names a block from the heap.
    struct msvc_parser parser = {.at = symbol, .arena = {.next = memory, .left = sizeof memory}};
    struct symbol read = read_symbol(&parser);
    bool is_whole = !parser.failed && !*parser.at;
    if (is_whole)
        text_append(out, with_parameters ? read.with_parameters : read.name);
    arena_free(&parser.arena);
    return is_whole;
}
