#include "base/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct __attribute__((packed, aligned(4))) table_entry {
    uint64_t key;
    uint32_t value;
};

static struct table_entry *probe(const struct table *table, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15U + (key >> 32) * 0xc2b2ae3d27d4eb4fU;
    for (size_t i = mixed >> 32;; i++) {
        struct table_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

uint32_t table_get(const struct table *table, uint64_t key)
{
    return table->count ? probe(table, key)->value : 0;
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->entries = memory_zeroed(table->capacity, sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint32_t *table_slot(struct table *table, uint64_t key)
{
    if (table->count * 4 >= table->capacity * 3)
        grow(table);
    struct table_entry *entry = probe(table, key);
    if (!entry->value) {
        entry->key = key;
        table->count++;
    }
    return &entry->value;
}

void table_remove(struct table *table, uint64_t key)
{
    struct table_entry *entry = table->count ? probe(table, key) : nullptr;
    if (!entry || !entry->value)
        return;
    entry->value = 0;
    table->count--;
    // The entries after it may have been pushed past it, so each is put in again.
    for (size_t i = (size_t)(entry - table->entries) + 1;; i++) {
        struct table_entry *next = &table->entries[i & (table->capacity - 1)], moved = *next;
        if (!moved.value)
            return;
        next->value = 0;
        *probe(table, moved.key) = moved;
    }
}

void table_clear(struct table *table)
{
    if (table->count)
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
    table->count = 0;
}

void table_free(struct table *table)
{
    free(table->entries);
    *table = (struct table){};
}

uint64_t hash_bytes(struct span bytes)
{
    return XXH3_64bits(bytes.size ? bytes.data : (const uint8_t *)"", bytes.size);
}

// Strings with equal hashes take the following table keys. Leaves `hash` at the key's place.
static uint32_t find(const struct interner *interner, struct span key, uint64_t *hash)
{
    for (*hash = hash_bytes(key);; ++*hash) {
        uint32_t number = table_get(&interner->by_hash, *hash);
        if (!number || span_equal(interner->keys.items[number - 1], key))
            return number;
    }
}

uint32_t interner_find(const struct interner *interner, struct span key)
{
    uint64_t hash;
    return find(interner, key, &hash);
}

uint32_t interner_add(struct interner *interner, struct span key)
{
    uint64_t hash;
    uint32_t number = find(interner, key, &hash);
    if (number)
        return number;
    struct span copy = {(const uint8_t *)arena_text(&interner->arena, key), key.size};
    vec_push(&interner->keys, copy);
    return *table_slot(&interner->by_hash, hash) = (uint32_t)interner->keys.count;
}

void interner_free(struct interner *interner)
{
    table_free(&interner->by_hash);
    vec_free(&interner->keys);
    arena_free(&interner->arena);
}
