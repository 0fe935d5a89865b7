#include "binary/name_table.h"

#include "base/sort.h"
#include "binary/strings.h"

uint32_t name_builder_add_string(struct name_builder *builder, struct span name)
{
    size_t offset = builder->strings.count;
    if (offset + name.size >= UINT32_MAX - 2)
        return UINT32_MAX - 1;
    buffer_bytes(&builder->strings, name.data, name.size);
    buffer_uint(&builder->strings, 0, 1);
    return (uint32_t)offset;
}

void name_builder_add(struct name_builder *builder, uint64_t address, uint32_t size,
                      struct span name)
{
    vec_push(&builder->entries, {address, size, name_builder_add_string(builder, name)});
}

void name_builder_append(struct name_builder *builder, const struct name_builder *other)
{
    uint64_t base = name_builder_add_string(builder, buffer_view(&other->strings));
    vec_each (entry, &other->entries)
        vec_push(&builder->entries,
                 {entry->address, entry->size, min_u64(base + entry->name, UINT32_MAX - 1)});
}

static uint32_t stated_size(struct name_entry entry)
{
    return entry.size & NAME_OPEN_ENDED ? 0 : entry.size;
}

struct name_table name_builder_finish(struct name_builder *builder, struct span strings)
{
    vec_sort_by_leading_u64(&builder->entries);
    struct name_entry *entries = builder->entries.items;
    size_t kept = 0;
    for (size_t i = 0; i < builder->entries.count; i++) {
        if (!kept || entries[kept - 1].address != entries[i].address)
            entries[kept++] = entries[i];
        else if (stated_size(entries[i]) >= stated_size(entries[kept - 1]))
            entries[kept - 1] = entries[i];
    }
    builder->entries.count = kept;
    return (struct name_table){entries, kept, strings};
}

void name_builder_free(struct name_builder *builder)
{
    vec_free(&builder->entries);
    vec_free(&builder->strings);
}

// The last steps of a search are the ones that miss the processor's cache, so they are fetched at
// once.
static size_t count_up_to(const struct name_table *table, uint64_t address)
{
    enum { GROUP = 32, PER_CACHE_LINE = 4 };
    size_t groups = (table->count + GROUP - 1) / GROUP;
    groups = count_up_to_u64(table->entries, groups, GROUP * sizeof *table->entries, address);
    if (!groups)
        return 0;
    size_t first = (groups - 1) * GROUP, count = min_u64(GROUP, table->count - first);
    for (size_t i = 0; i < count; i += PER_CACHE_LINE)
        __builtin_prefetch(&table->entries[first + i]);
    return first + count_up_to_u64(table->entries + first, count, sizeof *table->entries, address);
}

struct name_match name_table_find(const struct name_table *table, uint64_t address)
{
    size_t below = count_up_to(table, address);
    if (!below)
        return (struct name_match){};
    struct name_entry entry = table->entries[below - 1];
    if (address - entry.address >= (entry.size & ~NAME_OPEN_ENDED) ||
        entry.name >= table->strings.size)
        return (struct name_match){};
    return (struct name_match){strings_at(table->strings, entry.name), address - entry.address,
                               entry.address + (entry.size & ~NAME_OPEN_ENDED)};
}
