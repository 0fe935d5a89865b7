#include "symbols/line_index.h"

#include "base/sort.h"
#include "os/thread.h"
#include "symbols/line_cache.h"
#include "symbols/line_source.h"
#include "symbols/string_pool.h"

enum { MOST_UNIT_NOTES = 3 };

struct worker {
    struct line_builder builder;
    struct line_packer packer;
    VEC(uint64_t) hashes;
    VEC(uint32_t) string_offsets;
    struct arena packed;
};

struct line_index {
    const struct symbol_file *file;
    struct symbol_search *search;
    const struct symbol_query *module;
    struct line_source *source; // Null while the cache suffices.
    struct cache_entry cached;
    struct line_units units;
    VEC(uint32_t) wanted;
    bool is_unsaved, is_incomplete;
    struct os_mutex *mutex; // Guards the pool, the failures and the module's notes.
    struct string_pool pool;
    size_t failures;
    struct worker *workers[OS_MAX_WORKERS];
    struct arena arena;
};

static void open_source(struct line_index *index)
{
    const struct symbol_file *file = index->file;
    if (file->binary.format == BINARY_PDB)
        index->source = line_source_of_pdb(file, index->module->notes);
    else if (file->binary.format == BINARY_MAP)
        index->source = line_source_of_map(file);
    else
        index->source = line_source_of_dwarf(file, index->search, index->module);
    index->is_incomplete |= index->source->is_incomplete;
}

struct line_index *line_index_open(const struct symbol_file *file, struct symbol_search *search,
                                   const struct symbol_query *module)
{
    struct line_index *index = memory_zeroed(1, sizeof *index);
    *index = (struct line_index){file, search, module, .mutex = os_mutex_new()};
    if (!line_cache_load(&index->arena, file, &index->cached, &index->units)) {
        open_source(index);
        const struct line_source *source = index->source;
        index->units =
            (struct line_units){source->boundaries.items,
                                source->boundaries.count,
                                arena_new(&index->arena, struct span, source->unit_count),
                                source->unit_count,
                                {}};
    }
    index->pool.text = index->units.pool;
    return index;
}

static void free_worker(struct worker *worker)
{
    if (!worker)
        return;
    line_builder_free(&worker->builder);
    line_packer_free(&worker->packer);
    vec_free(&worker->hashes);
    vec_free(&worker->string_offsets);
    arena_free(&worker->packed);
    free(worker);
}

// What was read from a damaged or partly missing file is not kept, so that its note comes again and
// a repair takes effect.
static void save(struct line_index *index)
{
    if (index->is_unsaved && !index->is_incomplete)
        line_cache_save(index->file, &index->units);
    index->is_unsaved = false;
}

void line_index_close(struct line_index *index)
{
    if (!index)
        return;
    save(index);
    if (index->source)
        index->source->close(index->source);
    for (size_t i = 0; i < OS_MAX_WORKERS; i++)
        free_worker(index->workers[i]);
    string_pool_free(&index->pool);
    cache_release(&index->cached);
    os_mutex_free(index->mutex);
    vec_free(&index->wanted);
    arena_free(&index->arena);
    free(index);
}

static void note_failure(struct line_index *index, const struct error *err)
{
    os_mutex_lock(index->mutex);
    index->is_incomplete = true;
    if (index->failures++ < MOST_UNIT_NOTES)
        symbol_note(index->module->notes, "%s", err->message);
    else
        symbol_note(index->module->notes, "More of the lines of %s could not be read either",
                    path_last_part(index->module->module_path));
    os_mutex_unlock(index->mutex);
}

static void pool_strings(struct line_index *index, struct worker *worker)
{
    const struct span *strings = worker->builder.strings.items;
    size_t count = worker->builder.strings.count;
    vec_reserve(&worker->hashes, count);
    vec_reserve(&worker->string_offsets, count + 1);
    for (size_t i = 0; i < count; i++)
        worker->hashes.items[i] = hash_bytes(strings[i]);
    uint32_t *offsets = worker->string_offsets.items;
    offsets[0] = 0;
    os_mutex_lock(index->mutex);
    for (size_t i = 0; i < count; i++)
        offsets[i + 1] = string_pool_add(&index->pool, strings[i], worker->hashes.items[i]);
    os_mutex_unlock(index->mutex);
}

static void read_unit(void *context, size_t job, size_t worker_index)
{
    struct line_index *index = context;
    if (!index->workers[worker_index])
        index->workers[worker_index] = memory_zeroed(1, sizeof(struct worker));
    struct worker *worker = index->workers[worker_index];
    uint32_t unit = index->wanted.items[job];
    struct error err;
    line_builder_clear(&worker->builder);
    if (unit < index->source->unit_count &&
        !index->source->read_unit(index->source, unit, worker_index, &worker->builder, &err))
        note_failure(index, &err);
    pool_strings(index, worker);
    index->units.packed[unit] = line_table_pack(&worker->packed, &worker->packer, &worker->builder,
                                                worker->string_offsets.items);
}

// Null for no owner.
static struct span *unit_of(const struct line_index *index, uint64_t owner)
{
    return owner && owner <= index->units.count ? &index->units.packed[owner - 1] : nullptr;
}

static struct span *unit_at(const struct line_index *index, uint64_t address)
{
    const struct line_units *units = &index->units;
    size_t below = count_up_to_u64(units->boundaries, units->boundary_count,
                                   sizeof *units->boundaries, address);
    return below ? unit_of(index, units->boundaries[below - 1].owner) : nullptr;
}

static void want(struct line_index *index, struct span *unit)
{
    if (!unit || unit->data)
        return;
    *unit = span_of_text(""); // So that it is wanted once.
    vec_push(&index->wanted, (uint32_t)(unit - index->units.packed));
}

static bool has_most_code(const struct line_index *index)
{
    uint64_t bytes[2] = {}; // Without and with lines.
    const struct line_boundary *boundaries = index->units.boundaries;
    for (size_t i = 0; i + 1 < index->units.boundary_count; i++) {
        const struct span *unit = unit_of(index, boundaries[i].owner);
        if (unit)
            bytes[unit->data != nullptr] += boundaries[i + 1].address - boundaries[i].address;
    }
    return bytes[true] > bytes[false];
}

static int compare_units(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

void line_index_prepare(struct line_index *index, const uint64_t *addresses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        want(index, unit_at(index, addresses[i]));
    if (!index->wanted.count)
        return;
    // The rest then costs less than what was asked for, and no later question has to wait.
    bool reads_all = has_most_code(index);
    for (size_t i = 0; reads_all && i < index->units.boundary_count; i++)
        want(index, unit_of(index, index->units.boundaries[i].owner));
    if (!index->source)
        open_source(index);
    vec_sort(&index->wanted, compare_units);
    os_parallel_for(index->wanted.count, read_unit, index);
    index->wanted.count = 0;
    index->units.pool = index->pool.text;
    index->is_unsaved = true;
    if (reads_all)
        save(index);
}

struct line_table line_index_table(struct line_index *index, uint64_t address)
{
    const struct span *unit = unit_at(index, address);
    if (!unit)
        return (struct line_table){{}, {}};
    if (!unit->data)
        line_index_prepare(index, &address, 1);
    return (struct line_table){*unit, index->units.pool};
}
