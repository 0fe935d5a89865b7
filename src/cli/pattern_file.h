#pragma once

#include "base/arena.h"
#include "base/error.h"

// One pattern a line, without the space around it. Empty lines and those that start with # are
// passed over. The list ends with null, and is itself null on failure.
const char **read_pattern_file(struct arena *owner, const char *path, struct error *err);
