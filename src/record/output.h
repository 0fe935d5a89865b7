// The recording's file. An older file of that name survives until the program is sure to run.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

struct output {
    const char *path;  // As the user will see it.
    const char *draft; // Where the file is now. Null for a device or pipe, written in place.
    const char *final; // Absolute.
    FILE *file;
    struct arena arena;
};

// With a null `path`, takes a new name made from the program's.
struct output *output_open(const char *path, const char *program, struct error *err);
bool output_commit(struct output *output, struct error *err);

// Removes the file unless it was committed. The FILE is the writer's to close.
void output_free(struct output *output);
