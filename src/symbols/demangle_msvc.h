#pragma once

#include "base/buffer.h"

// Appends a Microsoft C++ symbol as llvm-undname prints it, but without the access, the calling
// convention and the type that come before the name. False when it cannot be read.
bool demangle_msvc(struct buffer *out, const char *symbol, bool with_parameters);
