// The rows of an assembly's metadata that names are made of, as UTF-8.
#pragma once

#include "adapters/dotnet/clr.h"
#include "adapters/text.h"

enum { METADATA_NAME_BYTES = 512, METADATA_MAX_PARAMETERS = 32 };

// How far names follow nested types, which only damaged metadata takes further.
enum { METADATA_MAX_DEPTH = 16 };

struct type_row {
    char name[METADATA_NAME_BYTES]; // With its namespace, and without its count of parameters.
    clr_token enclosing;            // 0 for none.
    unsigned arity;                 // The generic parameters that it adds to the enclosing type's.
};

struct method_row {
    char name[METADATA_NAME_BYTES];
    clr_token type;
    const uint8_t *signature;
    uint32_t signature_size;
};

// Each gives an empty row for a token that has none. A type is a definition or a reference.
void metadata_type(struct clr_object *metadata, clr_token type, struct type_row *row);
void metadata_method(struct clr_object *metadata, clr_token method, struct method_row *row);

// The generic parameters of a type or method. Gives their count.
unsigned metadata_parameters(struct clr_object *metadata, clr_token owner,
                             clr_token parameters[METADATA_MAX_PARAMETERS]);
void metadata_add_parameter(struct text *out, struct clr_object *metadata, clr_token parameter);
