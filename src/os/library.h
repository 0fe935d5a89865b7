// Shared libraries that are loaded only when needed, and then stay.
#pragma once

#include "base/error.h"

// `name` is like "curl", and `version` is its ABI's number. NULL on failure.
struct os_library *os_library_load(const char *name, unsigned version, struct error *err);

typedef void os_function(void);
os_function *os_library_function(struct os_library *library, const char *name); // Or NULL.
