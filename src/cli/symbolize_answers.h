// Writes what `weft symbolize` answers.
#pragma once

#include "base/vec.h"
#include "os/thread.h"
#include "symbols/module_symbols.h"

#include <stdio.h>

struct question {
    uint64_t address;
    bool is_valid; // A line that is no address is answered too, so that a caller keeps in step.
};

struct questions {
    struct question *items;
    size_t count, capacity;
};

struct answerer {
    struct module_symbols *module;
    const char *path;
    bool with_lines, as_json;
    struct answer_worker *workers[OS_MAX_WORKERS]; // Zeroed at first.
};

void answerer_write(struct answerer *answerer, const struct questions *questions, FILE *out);
void answerer_free(struct answerer *answerer);
