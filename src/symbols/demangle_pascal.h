#pragma once

#include "base/buffer.h"

// Appends a Free Pascal symbol as UNIT.CLASS.NAME(TYPES). False when it is not one.
bool demangle_pascal(struct buffer *out, const char *symbol);

// Appends what a 32-bit Delphi package exports, @Unit@Class@Name$TYPES, as Unit.Class.Name.
bool demangle_delphi(struct buffer *out, const char *symbol);
