// Methods' names as they read in source, with what the C# compiler generated put back in place.
#pragma once

#include "adapters/dotnet/clr.h"
#include "adapters/text.h"

// Gives whether the method is marked [NoProfile], or its type, or the method that it is part of.
bool names_add_method(struct text *out, struct clr_object *metadata, clr_token method);
