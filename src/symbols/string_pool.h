// Distinct strings in one run of bytes, which is stored and mapped as it is. Offset 0 is "".
#pragma once

#include "base/table.h"

// It may start from `text` alone, which it then borrows. Earlier values of `text` stay valid.
struct string_pool {
    struct span text;
    uint8_t *writable;
    size_t capacity;
    struct table by_hash;
    struct arena arena;
};

// `hash` is hash_bytes(string). Gives 0 once the pool holds 4 GB.
uint32_t string_pool_add(struct string_pool *pool, struct span string, uint64_t hash);
void string_pool_free(struct string_pool *pool);
