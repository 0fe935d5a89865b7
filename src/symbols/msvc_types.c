#include "symbols/msvc_parser.h"

#include <ctype.h>

struct spelling {
    const char *code, *text;
};

// clang-format off
static const struct spelling basic_types[] = {
    {"X", "void"}, {"H", "int"}, {"I", "unsigned int"}, {"D", "char"}, {"C", "signed char"},
    {"E", "unsigned char"}, {"F", "short"}, {"G", "unsigned short"}, {"J", "long"},
    {"K", "unsigned long"}, {"M", "float"}, {"N", "double"}, {"O", "long double"}, {"_N", "bool"},
    {"_J", "__int64"}, {"_K", "unsigned __int64"}, {"_L", "__int128"}, {"_M", "unsigned __int128"},
    {"_W", "wchar_t"}, {"_Q", "char8_t"}, {"_S", "char16_t"}, {"_U", "char32_t"}, {"_P", "auto"},
    {"_T", "decltype(auto)"}, {"$$T", "std::nullptr_t"}, {}};
static const struct spelling tags[] = {
    {"V", "class"}, {"U", "struct"}, {"T", "union"}, {"W4", "enum"}, {}};
static const struct spelling pointers[] = {
    {"P", "*"}, {"A", "&"}, {"Q", "*const"}, {"$$Q", "&&"}, {"R", "*volatile"},
    {"S", "*const volatile"}, {}};
static const struct spelling conventions[] = {
    {"A", "__cdecl"}, {"E", "__thiscall"}, {"G", "__stdcall"}, {"I", "__fastcall"},
    {"Q", "__vectorcall"}, {"C", "__pascal"}, {"M", "__clrcall"}, {"w", "__regcall"}, {}};
// clang-format on

static const char *take_spelling(struct msvc_parser *parser, const struct spelling *table)
{
    for (; table->code; table++)
        if (table->code[0] == *parser->at && msvc_take(parser, table->code))
            return table->text;
    return nullptr;
}

static char last_of(const char *text)
{
    return *text ? text[strlen(text) - 1] : ' ';
}

static const char *space_after(const char *text)
{
    return isalnum((unsigned char)last_of(text)) || last_of(text) == '>' ? " " : "";
}

const char *msvc_declare(struct msvc_parser *parser, struct msvc_type type, const char *name)
{
    if (type.convention)
        return msvc_text(parser, "%s%s%s%s%s%s", type.left, *type.left ? " " : "", type.convention,
                         *name ? " " : "", name, type.right);
    if (!*name && !*type.right)
        return type.left;
    return msvc_text(parser, "%s%s%s%s", type.left, *name ? space_after(type.left) : "", name,
                     type.right);
}

static const char *constness(struct msvc_parser *parser, char first_code)
{
    static const char *const words[] = {"", " const", " volatile", " const volatile"};
    unsigned code = (unsigned)(msvc_next(parser) - first_code);
    return code < COUNT_OF(words) ? words[code] : msvc_fail(parser);
}

// Also drops the mark of a 64-bit pointer, which comes first.
static const char *restriction_of(struct msvc_parser *parser)
{
    msvc_take(parser, "E");
    return msvc_take(parser, "I") ? " __restrict" : "";
}

static const char *alignment_of(struct msvc_parser *parser)
{
    return msvc_take(parser, "F") ? " __unaligned" : "";
}

const char *msvc_qualifiers(struct msvc_parser *parser)
{
    const char *restriction = restriction_of(parser), *alignment = alignment_of(parser);
    const char *reference = msvc_take(parser, "G") ? " &" : msvc_take(parser, "H") ? " &&" : "";
    return msvc_text(parser, "%s%s%s%s", constness(parser, 'A'), restriction, alignment, reference);
}

static struct msvc_type qualified(struct msvc_parser *parser, const char *qualifiers,
                                  struct msvc_type type)
{
    size_t size = strlen(type.left), added = strlen(qualifiers + !!*qualifiers);
    // A constant pointer says so itself, and so does what points to it.
    if (*qualifiers && (size < added || strcmp(type.left + size - added, qualifiers + 1) != 0))
        type.left = msvc_text(parser, "%s%s", type.left, qualifiers + (last_of(type.left) == '*'));
    return type;
}

static const char *parameter(struct msvc_parser *parser)
{
    struct msvc_memory *memory = &parser->memory;
    if (isdigit((unsigned char)*parser->at)) {
        size_t index = (size_t)(msvc_next(parser) - '0');
        return index < memory->type_count ? memory->types[index] : msvc_fail(parser);
    }
    const char *start = parser->at;
    const char *text = msvc_declare(parser, msvc_type(parser), "");
    if (parser->at != start + 1 && memory->type_count < MSVC_REMEMBERED)
        memory->types[memory->type_count++] = text;
    return text;
}

static const char *parameters(struct msvc_parser *parser)
{
    if (msvc_take(parser, "X"))
        return "void";
    const char *list = "";
    while (!parser->failed && !msvc_take(parser, "@")) {
        if (msvc_take(parser, "Z"))
            return msvc_text(parser, "%s%s...", list, *list ? ", " : "");
        const char *next = parameter(parser);
        list = *list ? msvc_text(parser, "%s, %s", list, next) : next;
    }
    return list;
}

struct msvc_function msvc_function(struct msvc_parser *parser, bool has_this)
{
    const char *qualifiers = has_this ? msvc_qualifiers(parser) : "";
    struct msvc_function function = {
        {"", "", nullptr, false}, take_spelling(parser, conventions), ""};
    if (!function.convention)
        function.convention = msvc_fail(parser);
    if (!msvc_take(parser, "@")) { // Constructors have no result.
        const char *result_qualifiers = msvc_take(parser, "?") ? constness(parser, 'A') : "";
        function.result = qualified(parser, result_qualifiers, msvc_type(parser));
    }
    const char *list = parameters(parser);
    bool never_throws = msvc_take(parser, "_E");
    if (!never_throws && !msvc_take(parser, "Z"))
        msvc_fail(parser);
    function.parameters =
        msvc_text(parser, "(%s)%s%s", list, qualifiers, never_throws ? " noexcept" : "");
    return function;
}

static struct msvc_type function_type(struct msvc_parser *parser, bool has_this)
{
    struct msvc_function function = msvc_function(parser, has_this);
    return (struct msvc_type){function.result.left,
                              msvc_text(parser, "%s%s", function.parameters, function.result.right),
                              function.convention, false};
}

static struct msvc_type pointer_type(struct msvc_parser *parser, const char *sign)
{
    const char *owner = nullptr;
    struct msvc_type target;
    if (msvc_take(parser, "6")) {
        target = function_type(parser, false);
    } else if (msvc_take(parser, "8")) {
        owner = msvc_type_name(parser);
        target = function_type(parser, true);
    } else {
        const char *restriction = restriction_of(parser), *alignment = alignment_of(parser);
        if (*restriction)
            sign = msvc_text(parser, "%s%s", sign, restriction + !isalpha(last_of(sign)));
        bool is_member = *parser->at >= 'Q';
        const char *qualifiers = constness(parser, is_member ? 'Q' : 'A');
        owner = is_member ? msvc_type_name(parser) : nullptr;
        target = qualified(parser, qualifiers, msvc_type(parser));
        if (*alignment)
            target.left = msvc_text(parser, "%s%s", target.left, alignment);
    }
    if (owner)
        sign = msvc_text(parser, "%s::%s", owner, sign);
    struct msvc_type type = {.right = target.right};
    if (target.convention || target.is_array)
        type.right = msvc_text(parser, ")%s", target.right);
    if (target.convention)
        type.left = msvc_text(parser, "%s (%s %s", target.left, target.convention, sign);
    else
        type.left = msvc_text(parser, "%s%s%s%s", target.left, space_after(target.left),
                              target.is_array ? "(" : "", sign);
    return type;
}

static struct msvc_type array_type(struct msvc_parser *parser)
{
    const char *bounds = "";
    for (int64_t rank = msvc_number(parser); rank > 0 && !parser->failed; rank--) {
        int64_t size = msvc_number(parser);
        bounds = msvc_text(parser, "%s[%s]", bounds, size ? msvc_decimal(parser, size) : "");
    }
    struct msvc_type element = msvc_type(parser);
    return (struct msvc_type){element.left, msvc_text(parser, "%s%s", bounds, element.right),
                              nullptr, true};
}

static struct msvc_type read_type(struct msvc_parser *parser)
{
    const char *text;
    if ((text = take_spelling(parser, basic_types)))
        return (struct msvc_type){.left = text, ""};
    if ((text = take_spelling(parser, tags)))
        return (struct msvc_type){.left = msvc_text(parser, "%s %s", text, msvc_type_name(parser)),
                                  ""};
    if ((text = take_spelling(parser, pointers)))
        return pointer_type(parser, text);
    if (msvc_take(parser, "Y") || msvc_take(parser, "$$BY"))
        return array_type(parser);
    if (msvc_take(parser, "$$A6"))
        return function_type(parser, false);
    if (msvc_take(parser, "$$A8@@"))
        return function_type(parser, true);
    if (msvc_take(parser, "$$C")) {
        const char *qualifiers = constness(parser, 'A');
        return qualified(parser, qualifiers, msvc_type(parser));
    }
    // A placeholder such as <auto>, or an alias.
    bool is_named = msvc_take(parser, "?") || msvc_take(parser, "$$Y");
    return (struct msvc_type){.left = is_named ? msvc_type_name(parser) : msvc_fail(parser), ""};
}

struct msvc_type msvc_type(struct msvc_parser *parser)
{
    if (!msvc_enter(parser))
        return (struct msvc_type){.left = "", ""};
    struct msvc_type type = read_type(parser);
    msvc_leave(parser);
    return type;
}
