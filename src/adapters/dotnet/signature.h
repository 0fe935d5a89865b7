// A method's parameters as C# writes them, from its signature (ECMA-335, II.23.2).
#pragma once

#include "adapters/dotnet/metadata.h"

// As "(int, List<T>)". A conversion operator, which only its result tells apart, has " to long".
void signature_add(struct text *out, struct clr_object *metadata, clr_token method,
                   const struct method_row *row);
