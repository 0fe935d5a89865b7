// Domains and strings. Programs ask for them again and again, and expect the same one each time.
#pragma once

#include "adapters/itt/abi.h"

// Null for a null name, and when there is no memory.
struct itt_domain *handles_domain(const char *name);
struct itt_string *handles_string(const char *name);
