#include "record/planning/planned_module.h"

#include "base/sort.h"
#include "os/file.h"
#include "record/planning/elf_planning.h"
#include "record/planning/stored_plan.h"
#include "symbols/cache.h"
#include "symbols/debug_file.h"

#define CACHE_KIND "plans"

enum { MAX_CACHED_BYTES = 256 << 20 }; // The cache does not check larger entries.

struct opened {
    struct planned_module module;
    struct elf elf;
    struct code_image image;
    struct stored_plan stored;
    struct cache_entry cached; // One of these two holds the plan.
    struct buffer made;
    const struct elf_section *no_profile;
    struct arena arena;
};

static const struct opened *opened_of(const struct planned_module *module)
{
    return (const struct opened *)module;
}

static void find_plan(struct opened *opened, const struct elf_symbols *table)
{
    struct buffer key = {0};
    elf_plan_key(&key, &opened->image, &opened->elf, table);
    if (!cache_get(CACHE_KIND, buffer_view(&key), &opened->cached) ||
        !stored_plan_read(&opened->stored, opened->cached.contents, &opened->image)) {
        elf_plan(&opened->made, &opened->image, &opened->elf, table);
        stored_plan_read(&opened->stored, buffer_view(&opened->made), &opened->image);
        if (opened->made.count < MAX_CACHED_BYTES)
            cache_put(CACHE_KIND, buffer_view(&key), buffer_view(&opened->made));
    }
    vec_free(&key);
}

static void find_symbols_and_plan(struct opened *opened, const char *path)
{
    struct elf_symbols table = elf_symtab(&opened->elf);
    struct debug_file debug = {0};
    opened->module.symbols = "symbol table";
    if (!table.count)
        debug = debug_file_find(&opened->elf, path);
    if (debug.file) {
        table = elf_symtab(&debug.file->binary.elf);
        opened->module.symbols = arena_printf(&opened->arena, "%s", debug.origin);
    }
    find_plan(opened, &table);
    if (!table.count)
        opened->module.symbols = opened->stored.exports.count ? "exports only" : "none";
    symbol_file_close(debug.file);
}

static void describe_segments(struct opened *opened)
{
    const struct elf *elf = &opened->elf;
    struct planned_module *module = &opened->module;
    struct planned_segment *code =
        arena_new(&opened->arena, struct planned_segment, elf->segment_count);
    module->code_segments = code;
    module->start_address = opened->image.base;
    for (const struct elf_segment *segment = elf->segments;
         segment < elf->segments + elf->segment_count; segment++) {
        if (segment->type != ELF_SEGMENT_LOAD)
            continue;
        module->end_address = max_u64(module->end_address, segment->address + segment->memory_size);
        if (segment->flags & ELF_SEGMENT_EXECUTE)
            code[module->code_segment_count++] = (struct planned_segment){
                segment->address, segment->file_size, segment->file_offset};
    }
}

struct planned_module *planned_module_open(const char *open_path, const char *path,
                                           struct error *err)
{
    struct opened *opened = memory_zeroed(1, sizeof *opened);
    struct planned_module *module = &opened->module;
    if (!os_map_file(open_path, &module->bytes, err)) {
        free(opened);
        return NULL;
    }
    if (!elf_init(&opened->elf, module->bytes, err) || !elf_check_plannable(&opened->elf, err) ||
        !elf_image_init(&opened->image, &opened->elf, err)) {
        error_prefix(err, "cannot instrument %s", path);
        planned_module_close(module);
        return NULL;
    }
    describe_segments(opened);
    module->plan = &opened->stored.plan;
    module->build_id = elf_build_id(&opened->elf);
    module->interpreter = elf_interpreter(&opened->elf);
    module->entry_address = opened->elf.entry_address;
    module->refusal = elf_image_refusal(&opened->elf);
    module->symbols = "none";
    opened->stored.plan.image = &opened->image;
    if (!module->refusal)
        find_symbols_and_plan(opened, path);
    module->function_count = (uint32_t)opened->stored.plan.functions.count;
    module->uses_gs = opened->stored.uses_gs;
    opened->no_profile = elf_find_section(&opened->elf, ".noprof");
    return module;
}

void planned_module_close(struct planned_module *module)
{
    struct opened *opened = (struct opened *)module;
    if (!opened)
        return;
    cache_release(&opened->cached);
    vec_free(&opened->made);
    code_image_free(&opened->image);
    elf_deinit(&opened->elf);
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
    uint64_t address = opened->image.base + function->address;
    return (struct planned_function){
        .address = address,
        .symbol = name_at(opened, opened->stored.function_names.items[index]),
        .left_out = plan_reason_text(function->reason),
        .no_profile =
            opened->no_profile && address - opened->no_profile->address < opened->no_profile->size,
    };
}

size_t planned_module_import_count(const struct planned_module *module)
{
    return opened_of(module)->stored.imports.count;
}

const char *planned_module_import(const struct planned_module *module, size_t index)
{
    return name_at(opened_of(module), opened_of(module)->stored.imports.items[index]);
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
