// From the names that linkers use to the names that people read. Safe on any thread.
#pragma once

#include "base/arena.h"

// C++ (Itanium, as c++filt prints it, and MSVC), Rust (without hashes), D, Free Pascal and Delphi.
// A compiler's copy keeps its mark, since it is a function of its own: "sort.isra.0", or
// "sort(int*) [clone .isra.0]". Gives `symbol` itself when that is not mangled or cannot be read.
const char *demangle(struct arena *owner, const char *symbol);

// The name as one would type it: with its scopes, but without result type, parameters, template
// arguments, symbol version or the compiler's mark. Example: "std::vector::push_back".
const char *demangle_short(struct arena *owner, const char *symbol);
