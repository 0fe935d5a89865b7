// The compiler names what it generates <OWNER>KIND__REST, where KIND is b for a lambda, g for a
// local function and d for a state machine. The types that hold lambdas start with <>c.
#include "adapters/dotnet/names.h"

#include "adapters/adapter.h"
#include "adapters/dotnet/signature.h"

#include <stdlib.h>

struct naming {
    struct text *out;
    struct clr_object *metadata;
    bool is_marked;
    char type_name[METADATA_NAME_BYTES]; // The last one written, for its constructors.
};

static void look_for_mark(struct naming *naming, clr_token token)
{
    const uint8_t *value;
    uint32_t size;
    naming->is_marked |= CLR_CALL(naming->metadata, GetCustomAttributeByName, token,
                                  u"NoProfileAttribute", &value, &size) == CLR_OK;
}

// The text after the bracket that closes the one at the start; null when there is none.
static const char *after_owner(const char *name)
{
    unsigned depth = 0;
    for (const char *at = name; *name == '<' && *at; at++) {
        depth += *at == '<';
        if (*at == '>' && !--depth)
            return at + 1;
    }
    return nullptr;
}

// A nested type repeats the parameters of those around it, so only the last ones are its own.
static void add_parameters(struct naming *naming, clr_token owner, unsigned own)
{
    clr_token parameters[METADATA_MAX_PARAMETERS];
    unsigned count = own ? metadata_parameters(naming->metadata, owner, parameters) : 0;
    unsigned first = own < count ? count - own : 0;
    for (unsigned i = first; i < count; i++) {
        text_add(naming->out, i == first ? "<" : ", ");
        metadata_add_parameter(naming->out, naming->metadata, parameters[i]);
    }
    text_add(naming->out, count ? ">" : "");
}

// With a dot after it. `hides_closure` is for lambdas, whose type is no part of the source.
static void add_type(struct naming *naming, clr_token type, bool hides_closure, unsigned depth)
{
    struct type_row row;
    metadata_type(naming->metadata, type, &row);
    look_for_mark(naming, type);
    if (row.enclosing && depth < METADATA_MAX_DEPTH)
        add_type(naming, row.enclosing, true, depth + 1);
    bool is_closure = text_starts_with(row.name, "<>c");
    if (is_closure && hides_closure)
        return;
    const char *name = row.name, *rest = after_owner(name);
    if (is_closure)
        name = "{closure}";
    else if (rest && *rest == 'F' && strstr(rest, "__")) // Declared with `file`.
        name = strstr(rest, "__") + 2;
    text_add(naming->out, name);
    add_parameters(naming, type, is_closure ? 0 : row.arity);
    text_add(naming->out, ".");
    const char *dot = strrchr(name, '.');
    text_add(&TEXT_IN(naming->type_name), dot ? dot + 1 : name);
}

static void add_member(struct naming *naming, const char *name)
{
    struct text *out = naming->out;
    const char *rest = after_owner(name);
    if (strcmp(name, ".ctor") == 0 || strcmp(name, ".cctor") == 0) {
        text_add(out, name[2] == 'c' ? "{static constructor}" : naming->type_name);
        return;
    }
    if (!rest || rest == name + 2) {
        text_add(out, name);
        return;
    }
    struct text owner = TEXT_IN((char[METADATA_NAME_BYTES]){});
    text_add_part(&owner, name + 1, (size_t)(rest - name - 2));
    add_member(naming, owner.start);
    if (text_starts_with(rest, "b__")) {
        text_add(out, ".{lambda#");
        text_add_number(out, strtoul(strrchr(rest, '_') + 1, nullptr, 10) + 1, 10);
        text_add(out, "}");
    } else if (text_starts_with(rest, "g__")) {
        text_add(out, ".");
        text_add_part(out, rest + 3, strcspn(rest + 3, "|"));
    } else if (!*rest) {
        text_add(out, ".{entry}"); // Waits for an async Main.
    }
}

static void add_plain_method(struct naming *naming, clr_token method, const struct method_row *row)
{
    look_for_mark(naming, method);
    add_type(naming, row->type, after_owner(row->name), 0);
    add_member(naming, row->name);
    add_parameters(naming, method, METADATA_MAX_PARAMETERS);
    signature_add(naming->out, naming->metadata, method, row);
}

// The attribute's value is the type's full name, in which an arity may follow `machine`.
static bool names_machine(const uint8_t *value, uint32_t size, const char *machine)
{
    size_t length = strlen(machine);
    for (size_t i = 0; i + length < size; i++)
        if (memcmp(value + i, machine, length) == 0 &&
            (value[i + length] == 0 || value[i + length] == '`'))
            return true;
    return false;
}

// "async" and so on, if `method` is the one that was turned into this state machine; else null.
static const char *kind_of_machine(struct clr_object *metadata, clr_token method,
                                   const char *machine)
{
#define ATTRIBUTE(kind) u"System.Runtime.CompilerServices." kind "StateMachineAttribute"
    static const struct {
        const clr_char *attribute;
        const char *kind;
    } kinds[] = {{ATTRIBUTE("Async"), "async"},
                 {ATTRIBUTE("Iterator"), "iterator"},
                 {ATTRIBUTE("AsyncIterator"), "async iterator"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const uint8_t *value;
        uint32_t size;
        if (CLR_CALL(metadata, GetCustomAttributeByName, method, kinds[i].attribute, &value,
                     &size) == CLR_OK &&
            names_machine(value, size, machine))
            return kinds[i].kind;
    }
    return nullptr;
}

static const char *find_source_method(struct clr_object *metadata, const struct type_row *machine,
                                      clr_token *method)
{
    const char *rest = after_owner(machine->name), *kind = nullptr;
    if (!rest || *rest != 'd' || !machine->enclosing)
        return nullptr;
    void *cursor = nullptr;
    for (uint32_t count = 0; !kind &&
                             CLR_CALL(metadata, EnumMethodsWithName, &cursor, machine->enclosing,
                                      nullptr, method, 1, &count) == CLR_OK &&
                             count;)
        kind = kind_of_machine(metadata, *method, machine->name);
    CLR_CALL(metadata, CloseEnum, cursor);
    return kind;
}

bool names_add_method(struct text *out, struct clr_object *metadata, clr_token method)
{
    struct naming naming = {out, .metadata = metadata};
    struct method_row row, source_row;
    struct type_row type;
    clr_token source;
    metadata_method(metadata, method, &row);
    metadata_type(metadata, row.type, &type);
    const char *kind = find_source_method(metadata, &type, &source);
    if (!kind) {
        add_plain_method(&naming, method, &row);
        return naming.is_marked;
    }
    metadata_method(metadata, source, &source_row);
    add_plain_method(&naming, source, &source_row);
    text_add(out, " [");
    text_add(out, kind);
    if (strcmp(row.name, "MoveNext") != 0) {
        const char *dot = strrchr(row.name, '.');
        text_add(out, ": ");
        text_add(out, dot == row.name ? "constructor" : dot ? dot + 1 : row.name);
    }
    text_add(out, "]");
    return naming.is_marked;
}
