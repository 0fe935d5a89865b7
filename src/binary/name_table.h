// From an address to the symbol that holds it: the one form that every symbol table is brought to.
#pragma once

#include "base/buffer.h"

enum name_kind { NAME_FUNCTIONS, NAME_VARIABLES, NAME_KIND_COUNT };

struct name_entry {
    uint64_t address;
    uint32_t size;
    uint32_t name; // An offset into the strings.
};

// It borrows its parts, which may thus be mapped from the cache.
struct name_table {
    const struct name_entry *entries; // In rising order of address, each address once.
    size_t count;
    struct span strings; // Empty, or ends with a zero.
};

// A zeroed builder is empty.
struct name_builder {
    VEC(struct name_entry) entries;
    struct buffer strings; // Unused when the names are in one piece of the file already.
};

// Gives its offset among the strings; or, once they fill 4 GB, one that no string has.
uint32_t name_builder_add_string(struct name_builder *builder, struct span name);

// `size` comes from name_size.
void name_builder_add(struct name_builder *builder, uint64_t address, uint32_t size,
                      struct span name);

void name_builder_append(struct name_builder *builder, const struct name_builder *other);

// Marks a symbol of unknown size, which reaches to the next one but at most `limit` bytes.
#define NAME_OPEN_ENDED UINT32_C(0x80000000)
static inline uint32_t name_size(uint64_t size, uint64_t limit)
{
    return size ? min_u64(size, NAME_OPEN_ENDED - 1)
                : min_u64(limit, NAME_OPEN_ENDED - 1) | NAME_OPEN_ENDED;
}

// Of the symbols at one address the largest stays, and of those the last. Borrows from `builder`.
struct name_table name_builder_finish(struct name_builder *builder, struct span strings);
void name_builder_free(struct name_builder *builder);

struct name_match {
    const char *symbol; // Null when no symbol holds the address.
    uint64_t offset;
    uint64_t end; // It reaches no further.
};

struct name_match name_table_find(const struct name_table *table, uint64_t address);
