// Shell-style patterns: `*`, `?`, `[a-z]`, `[!a-z]`, and `\` to take the next character as it is.
#pragma once

// A pattern also matches its own text, so that names like `operator[]` need no escapes.
bool glob_match(const char *pattern, const char *text);
