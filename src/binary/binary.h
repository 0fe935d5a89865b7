// Any file that may hold symbols, whatever its format.
#pragma once

#include "binary/elf.h"

enum binary_format { BINARY_ELF };

struct binary {
    enum binary_format format;
    struct span bytes;
    struct span id; // The build id. May be empty.
    bool has_names; // A full symbol table, as opposed to exports.
    bool has_lines;
    bool cut_short;
    struct elf elf;
};

// Borrows `bytes`, and reads only headers. The message does not name the file.
bool binary_init(struct binary *binary, struct span bytes, struct error *err);
void binary_deinit(struct binary *binary);
