#include "record/planning/planned_module.h"

#include "base/sort.h"
#include "os/file.h"
#include "record/planning/elf_planning.h"
#include "record/planning/stored_plan.h"
#include "symbols/cache.h"
#include "symbols/debug_file.h"

#define CACHE_KIND "plans"

enum { MAX_CACHED_BYTES = 256 << 20 }; // The cache does not check larger entries.

struct module {
    struct planned_module public;
    struct elf elf;
    struct code_image image;
    struct stored_plan stored;
    struct cache_entry cached; // One of these two holds the plan.
    struct buffer made;
    const struct elf_section *no_profile;
    struct arena arena;
};

static const struct module *module_of(const struct planned_module *public)
{
    return (const struct module *)public;
}

static void find_plan(struct module *module, const struct elf_symbols *table)
{
    struct buffer key = {0};
    elf_plan_key(&key, &module->image, &module->elf, table);
    if (!cache_get(CACHE_KIND, buffer_view(&key), &module->cached) ||
        !stored_plan_read(&module->stored, module->cached.contents, &module->image)) {
        elf_plan(&module->made, &module->image, &module->elf, table);
        stored_plan_read(&module->stored, buffer_view(&module->made), &module->image);
        if (module->made.count < MAX_CACHED_BYTES)
            cache_put(CACHE_KIND, buffer_view(&key), buffer_view(&module->made));
    }
    vec_free(&key);
}

static void find_symbols_and_plan(struct module *module, const char *path)
{
    struct elf_symbols table = elf_symtab(&module->elf);
    struct debug_file debug = {0};
    module->public.symbols = "symbol table";
    if (!table.count)
        debug = debug_file_find(&module->elf, path);
    if (debug.file) {
        table = elf_symtab(&debug.file->binary.elf);
        module->public.symbols = arena_printf(&module->arena, "%s", debug.origin);
    }
    find_plan(module, &table);
    if (!table.count)
        module->public.symbols = module->stored.exports.count ? "exports only" : "none";
    symbol_file_close(debug.file);
}

static void describe_segments(struct module *module)
{
    const struct elf *elf = &module->elf;
    struct planned_module *public = &module->public;
    struct planned_segment *code =
        arena_new(&module->arena, struct planned_segment, elf->segment_count);
    public->code_segments = code;
    public->start_address = module->image.base;
    for (const struct elf_segment *segment = elf->segments;
         segment < elf->segments + elf->segment_count; segment++) {
        if (segment->type != ELF_SEGMENT_LOAD)
            continue;
        public->end_address = max_u64(public->end_address, segment->address + segment->memory_size);
        if (segment->flags & ELF_SEGMENT_EXECUTE)
            code[public->code_segment_count++] = (struct planned_segment){
                segment->address, segment->file_size, segment->file_offset};
    }
}

struct planned_module *planned_module_open(const char *open_path, const char *path,
                                           struct error *err)
{
    struct module *module = memory_zeroed(1, sizeof *module);
    struct planned_module *public = &module->public;
    if (!os_map_file(open_path, &public->bytes, err)) {
        free(module);
        return NULL;
    }
    if (!elf_init(&module->elf, public->bytes, err) || !elf_check_plannable(&module->elf, err) ||
        !elf_image_init(&module->image, &module->elf, err)) {
        error_prefix(err, "cannot instrument %s", path);
        planned_module_close(public);
        return NULL;
    }
    describe_segments(module);
    public->plan = &module->stored.plan;
    public->build_id = elf_build_id(&module->elf);
    public->interpreter = elf_interpreter(&module->elf);
    public->entry_address = module->elf.entry_address;
    public->refusal = elf_image_refusal(&module->elf);
    public->symbols = "none";
    module->stored.plan.image = &module->image;
    if (!public->refusal)
        find_symbols_and_plan(module, path);
    public->function_count = (uint32_t)module->stored.plan.functions.count;
    public->uses_gs = module->stored.uses_gs;
    module->no_profile = elf_find_section(&module->elf, ".noprof");
    return public;
}

void planned_module_close(struct planned_module *public)
{
    struct module *module = (struct module *)public;
    if (!module)
        return;
    cache_release(&module->cached);
    vec_free(&module->made);
    code_image_free(&module->image);
    elf_deinit(&module->elf);
    os_unmap_file(public->bytes);
    arena_free(&module->arena);
    free(module);
}

static const char *name_at(const struct module *module, uint32_t offset)
{
    return offset < module->stored.strings.count ? module->stored.strings.items + offset : "";
}

struct planned_function planned_module_function(const struct planned_module *public, uint32_t index)
{
    const struct module *module = module_of(public);
    const struct plan_function *function = &public->plan->functions.items[index];
    uint64_t address = module->image.base + function->address;
    return (struct planned_function){
        .address = address,
        .symbol = name_at(module, module->stored.function_names.items[index]),
        .left_out = plan_reason_text(function->reason),
        .no_profile =
            module->no_profile && address - module->no_profile->address < module->no_profile->size,
    };
}

size_t planned_module_import_count(const struct planned_module *public)
{
    return module_of(public)->stored.imports.count;
}

const char *planned_module_import(const struct planned_module *public, size_t index)
{
    return name_at(module_of(public), module_of(public)->stored.imports.items[index]);
}

void planned_module_find_export(const struct planned_module *public, const char *name,
                                void (*visit)(void *context, uint32_t function), void *context)
{
    const struct module *module = module_of(public);
    const struct module_export *exports = module->stored.exports.items;
    uint32_t hash = export_hash(name);
    for (size_t i = vec_count_up_to_u32(&module->stored.exports, hash);
         i && exports[i - 1].hash == hash; i--)
        if (strcmp(name_at(module, exports[i - 1].name), name) == 0)
            visit(context, exports[i - 1].function);
}

void planned_module_settle_modes(const struct planned_module *public, const bool *untouchable,
                                 uint8_t *modes)
{
    plan_settle_modes(public->plan, untouchable, modes);
}
