// An entry holds three counts, the boundaries, each unit's size, the units, and the pool.
#include "symbols/line_cache.h"

#include "binary/strings.h"

#define KIND "lines"
enum { FORMAT = 1, UNIT_ALIGNMENT = 8 };

static bool parse(struct arena *owner, struct cursor in, struct line_units *units)
{
    units->boundary_count = min_u64(cursor_u64(&in), UINT32_MAX);
    units->count = min_u64(cursor_u64(&in), UINT32_MAX);
    uint64_t pool_size = cursor_u64(&in);
    units->boundaries =
        (const void *)cursor_take(&in, units->boundary_count * sizeof *units->boundaries).data;
    struct cursor sizes = cursor_at(cursor_take(&in, units->count * sizeof(uint64_t)), 0);
    if (in.failed)
        return false;
    units->packed = arena_new(owner, struct span, units->count);
    for (size_t i = 0; i < units->count; i++) {
        uint64_t size = cursor_u64(&sizes);
        if (size)
            units->packed[i] = cursor_take(&in, size);
        cursor_take(&in, align_up(size, UNIT_ALIGNMENT) - size);
    }
    units->pool = strings_terminated(cursor_take(&in, pool_size));
    return !in.failed;
}

bool line_cache_load(struct arena *owner, const struct symbol_file *file, struct cache_entry *entry,
                     struct line_units *units)
{
    struct buffer key = symbol_file_cache_key(file, FORMAT);
    bool loaded = cache_get(KIND, buffer_view(&key), entry) &&
                  parse(owner, cursor_at(entry->contents, 0), units);
    vec_free(&key);
    if (!loaded)
        *units = (struct line_units){};
    return loaded;
}

static void write_bytes(FILE *out, const void *bytes, size_t size)
{
    if (size)
        fwrite(bytes, 1, size, out);
}

static void write_entry(FILE *out, const struct line_units *units)
{
    static const uint8_t padding[UNIT_ALIGNMENT];
    uint64_t counts[] = {units->boundary_count, units->count, units->pool.size};
    write_bytes(out, counts, sizeof counts);
    write_bytes(out, units->boundaries, units->boundary_count * sizeof *units->boundaries);
    for (size_t i = 0; i < units->count; i++)
        write_bytes(out, &(uint64_t){units->packed[i].size}, sizeof(uint64_t));
    for (size_t i = 0; i < units->count; i++) {
        struct span unit = units->packed[i];
        write_bytes(out, unit.data, unit.size);
        write_bytes(out, padding, align_up(unit.size, UNIT_ALIGNMENT) - unit.size);
    }
    write_bytes(out, units->pool.data, units->pool.size);
}

void line_cache_save(const struct symbol_file *file, const struct line_units *units)
{
    struct buffer key = symbol_file_cache_key(file, FORMAT);
    struct cache_draft draft;
    struct error unused;
    if (cache_draft_open(&draft, KIND, buffer_view(&key), &unused)) {
        write_entry(draft.file, units);
        cache_draft_commit(&draft);
    }
    vec_free(&key);
}
