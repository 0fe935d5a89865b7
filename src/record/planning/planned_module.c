#include "record/planning/planned_module.h"

#include "base/sort.h"
#include "base/table.h"
#include "binary/code_id.h"
#include "os/file.h"
#include "os/heap.h"
#include "os/thread.h"
#include "record/planning/module_format.h"
#include "record/planning/pe_trampolines.h"
#include "record/planning/stored_plan.h"
#include "symbols/cache.h"
#include "symbols/debug_file.h"

#define CACHE_KIND "plans"

enum { MAX_CACHED_BYTES = 256 << 20 }; // The cache does not check larger entries.

struct opened {
    struct module_file file; // Its first field is the planned_module.
    const struct module_format *format;
    struct stored_plan stored;
    struct cache_entry cached; // One of these two holds the plan.
    struct code_id code_id;
    struct buffer made;
    struct arena arena;
};

static const struct opened *opened_of(const struct planned_module *module)
{
    return (const struct opened *)module;
}

// A build id can be set by hand and survives editing, and a plan for other code would crash the
// program. So the code's hash is part of the key too.
static struct buffer make_key(const struct module_file *file, const struct symbol_file *names)
{
    const struct binary *binary = &file->binary;
    const uint64_t numbers[] = {binary->bytes.size, names->binary.bytes.size,
                                names->modified_unix_ns, file->image.base,
                                hash_bytes(binary->id.size ? binary->id : binary->bytes)};
    struct buffer key = {};
    buffer_text(&key, plan_version);
    buffer_bytes(&key, numbers, sizeof numbers);
    vec_each (region, &file->image.regions)
        if (binary->id.size && region->kind == REGION_CODE)
            buffer_uint(&key, hash_bytes(region->bytes), sizeof(uint64_t));
    return key;
}

static void make_plan(struct opened *opened, const struct symbol_file *names_file)
{
    struct code_symbols symbols = {};
    opened->format->describe(&opened->file, names_file, &symbols);
    struct made_plan made;
    plan_make(&made, &opened->file.image,
              &(struct plan_workers){os_worker_count(), os_parallel_for});
    struct module_names names;
    module_names_init(&names, &made, &symbols);
    stored_plan_write(&opened->made, &made, &names);
    module_names_deinit(&names);
    made_plan_free(&made);
    vec_free(&symbols.defined);
    vec_free(&symbols.imported);
    vec_free(&symbols.forwarded);
    arena_free(&symbols.arena);
    os_release_free_memory();
}

static void find_plan(struct opened *opened, const struct symbol_file *names)
{
    const struct code_image *image = &opened->file.image;
    struct buffer key = make_key(&opened->file, names);
    if (!cache_get(CACHE_KIND, buffer_view(&key), &opened->cached) ||
        !stored_plan_read(&opened->stored, opened->cached.contents, image)) {
        make_plan(opened, names);
        stored_plan_read(&opened->stored, buffer_view(&opened->made), image);
        if (opened->made.count < MAX_CACHED_BYTES)
            cache_put(CACHE_KIND, buffer_view(&key), buffer_view(&opened->made));
    }
    vec_free(&key);
}

static void find_symbols_and_plan(struct opened *opened, const char *path)
{
    const struct binary *binary = &opened->file.binary;
    struct debug_file debug = {};
    if (!binary->has_names)
        debug = debug_file_find(binary, path);
    find_plan(opened, debug.file ? debug.file : &(struct symbol_file){path, .binary = *binary});
    opened->file.module.symbols = debug.file ? arena_printf(&opened->arena, "%s", debug.origin)
                                  : binary->has_names            ? "symbol table"
                                  : opened->stored.exports.count ? "exports only"
                                                                 : "none";
    symbol_file_close(debug.file);
}

static bool open_format(struct opened *opened, struct error *err)
{
    struct binary *binary = &opened->file.binary;
    if (!binary_init(binary, opened->file.module.bytes, err))
        return false;
    if (binary->format == BINARY_PDB)
        return error_set(err, "it is a PDB file, not a program or a library");
    opened->format = binary->format == BINARY_ELF ? &elf_format : &pe_format;
    return opened->format->open(&opened->file, err);
}

struct planned_module *planned_module_open(const char *open_path, const char *path,
                                           struct error *err)
{
    struct opened *opened = memory_zeroed(1, sizeof *opened);
    struct planned_module *module = &opened->file.module;
    if (!os_map_file(open_path, &module->bytes, err)) {
        free(opened);
        return nullptr;
    }
    if (!open_format(opened, err)) {
        error_prefix(err, "cannot instrument %s", path);
        planned_module_close(module);
        return nullptr;
    }
    module->plan = &opened->stored.plan;
    module->build_id = opened->file.binary.id;
    if (!module->build_id.size) {
        opened->code_id = code_id_of(&opened->file.binary);
        module->build_id = (struct span){opened->code_id.bytes, sizeof opened->code_id.bytes};
    }
    module->code_segments = opened->file.code_segments.items;
    module->code_segment_count = opened->file.code_segments.count;
    module->symbols = "none";
    opened->stored.plan.image = &opened->file.image;
    if (!module->refusal && module->code_segment_count)
        find_symbols_and_plan(opened, path);
    module->function_count = (uint32_t)opened->stored.plan.functions.count;
    module->uses_gs = opened->stored.uses_gs && opened->format == &elf_format;
    return module;
}

void planned_module_close(struct planned_module *module)
{
    struct opened *opened = (struct opened *)module;
    if (!opened)
        return;
    cache_release(&opened->cached);
    vec_free(&opened->made);
    vec_free(&opened->file.code_segments);
    code_image_free(&opened->file.image);
    binary_deinit(&opened->file.binary);
    os_unmap_file(module->bytes);
    arena_free(&opened->arena);
    free(opened);
}

static const char *name_at(const struct opened *opened, uint32_t offset)
{
    return offset < opened->stored.strings.count ? opened->stored.strings.items + offset : "";
}

struct planned_function planned_module_function(const struct planned_module *module, uint32_t index)
{
    const struct opened *opened = opened_of(module);
    const struct plan_function *function = &module->plan->functions.items[index];
    uint64_t address = opened->file.image.base + function->address;
    return (struct planned_function){
        .address = address,
        .symbol = name_at(opened, opened->stored.function_names.items[index]),
        .left_out = plan_reason_text(function->reason),
        .is_thunk = function->is_thunk,
        .no_profile = address - opened->file.no_profile.address < opened->file.no_profile.size,
    };
}

size_t planned_module_import_count(const struct planned_module *module)
{
    return opened_of(module)->stored.imports.count;
}

const char *planned_module_import(const struct planned_module *module, size_t index)
{
    return name_at(opened_of(module), opened_of(module)->stored.imports.items[index].name);
}

const char *planned_module_import_library(const struct planned_module *module, size_t index)
{
    return name_at(opened_of(module), opened_of(module)->stored.imports.items[index].other);
}

const char *planned_module_find_forwarder(const struct planned_module *module, const char *name)
{
    const struct opened *opened = opened_of(module);
    vec_each (forwarder, &opened->stored.forwarders)
        if (strcmp(name_at(opened, forwarder->name), name) == 0)
            return name_at(opened, forwarder->other);
    return nullptr;
}

void planned_module_find_export(const struct planned_module *module, const char *name,
                                void (*visit)(void *context, uint32_t function), void *context)
{
    const struct opened *opened = opened_of(module);
    const struct module_export *exports = opened->stored.exports.items;
    uint32_t hash = export_hash(name);
    for (size_t i = vec_count_up_to_u32(&opened->stored.exports, hash);
         i && exports[i - 1].hash == hash; i--)
        if (strcmp(name_at(opened, exports[i - 1].name), name) == 0)
            visit(context, exports[i - 1].function);
}

void planned_module_settle_modes(const struct planned_module *module, const bool *untouchable,
                                 uint8_t *modes)
{
    plan_settle_modes(module->plan, untouchable, modes);
}

uint32_t planned_module_unwind_table(const struct planned_module *module, uint64_t load_bias,
                                     const struct patch *patch, uint64_t address,
                                     struct buffer *out)
{
    return pe_write_unwind_table(&opened_of(module)->file.binary.pe, load_bias, patch, address,
                                 out);
}
