// The loaded assemblies, and what the recorder has said of them and of their methods.
#pragma once

#include "adapters/dotnet/clr.h"

struct method {
    struct assembly *assembly;
    clr_token token;
};

// False for code that has no metadata, such as the runtime's stubs.
bool method_of(clr_id function, struct method *method);

// Null when it cannot be read.
struct clr_object *method_metadata(struct method method);

// Whether its assembly is profiled, so that it must be compiled here and now.
bool method_is_wanted(struct method method);

// Its entry hook; 0 when it is not to have one.
uintptr_t method_hook(struct method method);

bool method_may_be_inlined(struct method method);

void assembly_forget(clr_id module);
