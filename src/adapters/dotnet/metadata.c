#include "adapters/dotnet/metadata.h"

#include <stdlib.h>

void metadata_type(struct clr_object *metadata, clr_token type, struct type_row *row)
{
    clr_char name[METADATA_NAME_BYTES] = {};
    clr_token enclosing = 0;
    uint32_t length;
    if ((type & ~CLR_ROW_MASK) == CLR_TYPE_DEFINITION) {
        CLR_CALL(metadata, GetTypeDefProps, type, name, METADATA_NAME_BYTES, &length, nullptr,
                 nullptr);
        CLR_CALL(metadata, GetNestedClassProps, type, &enclosing);
    } else if ((type & ~CLR_ROW_MASK) == CLR_TYPE_REFERENCE) {
        CLR_CALL(metadata, GetTypeRefProps, type, &enclosing, name, METADATA_NAME_BYTES, &length);
    }
    bool is_nested = enclosing >> 24 == type >> 24 && (enclosing & CLR_ROW_MASK);
    row->enclosing = is_nested ? enclosing : 0;
    text_add_utf16(&TEXT_IN(row->name), name, METADATA_NAME_BYTES);
    char *mark = strrchr(row->name, '`');
    row->arity = mark ? (unsigned)strtoul(mark + 1, nullptr, 10) : 0;
    if (row->arity)
        *mark = 0;
}

void metadata_method(struct clr_object *metadata, clr_token method, struct method_row *row)
{
    clr_char name[METADATA_NAME_BYTES] = {};
    uint32_t length;
    row->type = row->signature_size = 0;
    row->signature = nullptr;
    CLR_CALL(metadata, GetMethodProps, method, &row->type, name, METADATA_NAME_BYTES, &length,
             nullptr, &row->signature, &row->signature_size, nullptr, nullptr);
    text_add_utf16(&TEXT_IN(row->name), name, METADATA_NAME_BYTES);
}

unsigned metadata_parameters(struct clr_object *metadata, clr_token owner,
                             clr_token parameters[METADATA_MAX_PARAMETERS])
{
    void *cursor = nullptr;
    uint32_t count = 0;
    CLR_CALL(metadata, EnumGenericParams, &cursor, owner, parameters, METADATA_MAX_PARAMETERS,
             &count);
    CLR_CALL(metadata, CloseEnum, cursor);
    return count;
}

void metadata_add_parameter(struct text *out, struct clr_object *metadata, clr_token parameter)
{
    clr_char name[METADATA_NAME_BYTES] = {};
    uint32_t length;
    CLR_CALL(metadata, GetGenericParamProps, parameter, nullptr, nullptr, nullptr, nullptr, name,
             METADATA_NAME_BYTES, &length);
    text_add_utf16(out, name, METADATA_NAME_BYTES);
}
