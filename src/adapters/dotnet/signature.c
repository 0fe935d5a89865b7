#include "adapters/dotnet/signature.h"

enum element {
    POINTER = 0x0f,
    REFERENCE = 0x10,
    VALUE_TYPE = 0x11,
    CLASS = 0x12,
    TYPE_PARAMETER = 0x13,
    ARRAY = 0x14,
    INSTANCE = 0x15,
    FUNCTION_POINTER = 0x1b,
    VECTOR = 0x1d,
    METHOD_PARAMETER = 0x1e,
    REQUIRED_MODIFIER = 0x1f,
    OPTIONAL_MODIFIER = 0x20,
};

static const char *const keywords[] = {
    [0x01] = "void",   [0x02] = "bool",           [0x03] = "char",   [0x04] = "sbyte",
    [0x05] = "byte",   [0x06] = "short",          [0x07] = "ushort", [0x08] = "int",
    [0x09] = "uint",   [0x0a] = "long",           [0x0b] = "ulong",  [0x0c] = "float",
    [0x0d] = "double", [0x16] = "TypedReference", [0x0e] = "string", [0x18] = "nint",
    [0x19] = "nuint",  [0x1c] = "object",
};

struct reader {
    const uint8_t *next, *end;
    struct clr_object *metadata;
    clr_token type, method;
    unsigned depth;
};

// Zero past the end.
static uint32_t read_number(struct reader *in)
{
    if (in->next == in->end)
        return 0;
    uint32_t number = *in->next++;
    unsigned more = number < 0x80 ? 0 : number < 0xc0 ? 1 : 3;
    for (number &= more ? 0x3f : 0x7f; more && in->next < in->end; more--)
        number = number << 8 | *in->next++;
    return number;
}

static clr_token read_token(struct reader *in)
{
    static const clr_token tables[] = {CLR_TYPE_DEFINITION, CLR_TYPE_REFERENCE,
                                       CLR_TYPE_SPECIFICATION, 0};
    uint32_t coded = read_number(in);
    return tables[coded & 3] | coded >> 2;
}

// Without its namespace, which seldom tells overloads apart and makes names too long to read.
static void add_type_name(struct text *out, const struct reader *in, clr_token type, unsigned depth)
{
    struct type_row row;
    metadata_type(in->metadata, type, &row);
    if (row.enclosing && depth < METADATA_MAX_DEPTH) {
        add_type_name(out, in, row.enclosing, depth + 1);
        text_add(out, ".");
    }
    const char *dot = strrchr(row.name, '.');
    text_add(out, dot ? dot + 1 : row.name);
}

static void add_parameter(struct text *out, struct reader *in, clr_token owner)
{
    clr_token parameters[METADATA_MAX_PARAMETERS];
    uint32_t index = read_number(in);
    if (index < metadata_parameters(in->metadata, owner, parameters))
        metadata_add_parameter(out, in->metadata, parameters[index]);
    else
        text_add(out, "?");
}

static void add_type(struct text *out, struct reader *in);

static void add_types(struct text *out, struct reader *in, uint32_t count, const char *brackets)
{
    text_add_part(out, brackets, 1);
    for (uint32_t i = 0; i < count && in->next < in->end; i++) {
        text_add(out, i ? ", " : "");
        add_type(out, in);
    }
    text_add(out, brackets + 1);
}

static void add_array(struct text *out, struct reader *in)
{
    enum { MAX_RANK = 32 };
    add_type(out, in);
    text_add(out, "[");
    for (uint32_t rank = read_number(in); rank > 1 && rank <= MAX_RANK; rank--)
        text_add(out, ",");
    text_add(out, "]");
    for (int list = 0; list < 2; list++) // The sizes, and the lower bounds.
        for (uint32_t count = read_number(in); count && in->next < in->end; count--)
            read_number(in);
}

static void add_call(struct text *out, struct text *result, struct reader *in)
{
    enum { IS_GENERIC = 0x10 };
    if (read_number(in) & IS_GENERIC)
        read_number(in);
    uint32_t count = read_number(in);
    add_type(result, in);
    add_types(out, in, count, "()");
}

static void add_element(struct text *out, struct reader *in, uint32_t element)
{
    switch (element) {
    case POINTER:
    case VECTOR:
        add_type(out, in);
        text_add(out, element == POINTER ? "*" : "[]");
        break;
    case REFERENCE:
        text_add(out, "ref ");
        add_type(out, in);
        break;
    case VALUE_TYPE:
    case CLASS:
        add_type_name(out, in, read_token(in), 0);
        break;
    case TYPE_PARAMETER:
    case METHOD_PARAMETER:
        add_parameter(out, in, element == TYPE_PARAMETER ? in->type : in->method);
        break;
    case ARRAY:
        add_array(out, in);
        break;
    case INSTANCE:
        add_type(out, in);
        add_types(out, in, read_number(in), "<>");
        break;
    case FUNCTION_POINTER:
        text_add(out, "delegate* ");
        add_call(out, out, in);
        break;
    case REQUIRED_MODIFIER:
    case OPTIONAL_MODIFIER:
        read_token(in);
        add_type(out, in);
        break;
    default:
        text_add(out, "?");
        in->next = in->end;
        break;
    }
}

static void add_type(struct text *out, struct reader *in)
{
    uint32_t element = ++in->depth < 2 * METADATA_MAX_DEPTH ? read_number(in) : 0;
    if (element < sizeof keywords / sizeof *keywords && keywords[element])
        text_add(out, keywords[element]);
    else
        add_element(out, in, element);
    in->depth--;
}

void signature_add(struct text *out, struct clr_object *metadata, clr_token method,
                   const struct method_row *row)
{
    struct reader in = {row->signature, row->signature + row->signature_size, metadata, row->type,
                        .method = method};
    struct text result = TEXT_IN((char[METADATA_NAME_BYTES]){});
    add_call(out, &result, &in);
    if (strcmp(row->name, "op_Implicit") == 0 || strcmp(row->name, "op_Explicit") == 0) {
        text_add(out, " to ");
        text_add(out, result.start);
    }
}
