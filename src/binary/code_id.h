// What stands for the build id of a module that has none: a mark, and then a hash of its code.
// It survives stripping, and recordings hold it.
#pragma once

#include "binary/binary.h"

struct code_id {
    uint8_t bytes[16];
};

struct code_id code_id_of(const struct binary *binary);

bool is_code_id(struct span id);

// `id` is a build id or a code id.
bool binary_is_build(const struct binary *binary, struct span id);
