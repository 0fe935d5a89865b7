#pragma once

#include "base/buffer.h"

// Appends a Free Pascal symbol as UNIT.CLASS.NAME(TYPES). False when it is not one.
bool demangle_pascal(struct buffer *out, const char *symbol);
