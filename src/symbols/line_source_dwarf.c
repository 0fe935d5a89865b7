#include "os/folder.h"
#include "os/thread.h"
#include "symbols/dwarf_file.h"
#include "symbols/line_source.h"
#include "symbols/search.h"

// A file other than the main one, which holds a part of the DWARF. Zeroed, it is closed.
struct side_file {
    struct symbol_file *file;
    struct dwarf_file sections;
};

struct dwarf_worker {
    struct dwarf_scratch *scratch;
    struct side_file split; // Stays open until the next unit, since the builder borrows from it.
};

struct dwarf_source {
    struct line_source source;
    const struct symbol_file *file;
    const struct symbol_query *module;
    struct dwarf_file main;
    struct side_file supplement, package;
    VEC(const char *) folders; // Where files that were moved since the build may be.
    struct dwarf_worker workers[OS_MAX_WORKERS];
    struct arena arena;
};

static void close_side_file(struct side_file *side)
{
    dwarf_file_deinit(&side->sections);
    symbol_file_close(side->file);
    side->file = nullptr;
}

// Leaves `err` alone when there is no such file.
static bool open_split_file(struct side_file *side, const char *path, struct error *err)
{
    close_side_file(side);
    if (!os_describe_path(path, &(struct folder_entry){}))
        return false;
    side->file = symbol_file_open(path, err);
    if (side->file && side->file->binary.cut_short)
        return error_set(err, "%s is cut short or damaged, so it was not used", path);
    return side->file && (dwarf_file_init(&side->sections, side->file, true, err) ||
                          symbol_blame_damage(err, side->file));
}

static bool try_split_file(struct side_file *side, const char *path, const struct dwarf_unit *unit,
                           struct error *err)
{
    return open_split_file(side, path, err) &&
           (dwarf_has_split_unit(&side->sections.dwarf, unit) ||
            error_set(err, "%s belongs to another build, so it was not used", path));
}

static const struct side_file *find_split_unit(struct dwarf_source *dwarf, struct side_file *side,
                                               const struct dwarf_unit *unit, struct error *err)
{
    if (dwarf->package.file && dwarf_has_split_unit(&dwarf->package.sections.dwarf, unit))
        return &dwarf->package;
    struct arena scratch = {};
    const char *name = unit->split_name;
    if (dwarf->package.file)
        error_set(err, "%s lacks %s, so it may belong to another build", dwarf->package.file->path,
                  name);
    else
        error_set(err, "%s was not found, so inlined calls in %s are missing", name,
                  path_last_part(dwarf->module->module_path));
    bool found = try_split_file(side, path_join(&scratch, unit->folder, name), unit, err);
    vec_each (folder, &dwarf->folders)
        found = found || try_split_file(side, path_join(&scratch, *folder, name), unit, err) ||
                try_split_file(side, path_join(&scratch, *folder, path_last_part(name)), unit, err);
    arena_free(&scratch);
    return found ? side : nullptr;
}

static bool read_unit(struct line_source *source, size_t index, size_t worker_index,
                      struct line_builder *out, struct error *err)
{
    struct dwarf_source *dwarf = (struct dwarf_source *)source;
    struct dwarf_worker *worker = &dwarf->workers[worker_index];
    const struct dwarf_unit *unit = &dwarf->main.dwarf.units.items[index];
    if (!worker->scratch)
        worker->scratch = dwarf_scratch_new();
    const struct side_file *split =
        unit->split_name ? find_split_unit(dwarf, &worker->split, unit, err) : nullptr;
    if (!dwarf_read_unit(unit, split ? &split->sections.dwarf : nullptr, worker->scratch, out, err))
        return symbol_blame_damage(err, split ? split->file : dwarf->file);
    return split || !unit->split_name;
}

static void close_source(struct line_source *source)
{
    struct dwarf_source *dwarf = (struct dwarf_source *)source;
    for (size_t i = 0; i < OS_MAX_WORKERS; i++) {
        dwarf_scratch_free(dwarf->workers[i].scratch);
        close_side_file(&dwarf->workers[i].split);
    }
    close_side_file(&dwarf->supplement);
    close_side_file(&dwarf->package);
    dwarf_file_deinit(&dwarf->main);
    vec_free(&dwarf->folders);
    vec_free(&source->boundaries);
    arena_free(&dwarf->arena);
    free(dwarf);
}

static void note_failure(struct dwarf_source *dwarf, const struct error *err)
{
    symbol_note(dwarf->module->notes, "%s", err->message);
    dwarf->source.is_incomplete = true;
}

static void read_units(struct dwarf_source *dwarf, struct dwarf_file *out,
                       const struct symbol_file *file, struct line_ranges *ranges)
{
    struct error err;
    bool unpacked = dwarf_file_init(out, file, false, &err);
    if (out == &dwarf->main && dwarf->supplement.file)
        out->dwarf.supplement = &dwarf->supplement.sections.dwarf;
    if (!unpacked || !dwarf_init(&out->dwarf, ranges, &err)) {
        symbol_blame_damage(&err, file);
        note_failure(dwarf, &err);
    }
}

static const char *real_folder_of(struct arena *owner, const char *path)
{
    const char *resolved = os_resolve_path(owner, path);
    return path_folder(owner, resolved ? resolved : path);
}

static void open_supplement(struct dwarf_source *dwarf, struct symbol_search *search)
{
    struct debug_supplement link = debug_supplement_of(&dwarf->file->binary);
    if (!link.path || link.is_this_file)
        return;
    const char *folder = real_folder_of(&dwarf->arena, dwarf->file->path);
    struct symbol_query query = {.need = SYMBOL_NEED_LINES,
                                 .module_path = path_join(&dwarf->arena, folder, link.path),
                                 .id = link.id,
                                 .notes = dwarf->module->notes};
    struct symbol_file *file = symbol_query_try(&query, query.module_path);
    if (!file)
        file =
            symbol_query_try(&query, path_join(&dwarf->arena, folder, path_last_part(link.path)));
    if (!file)
        file = symbol_search_locally(search, &query);
    if (!file)
        file = symbol_search_servers(search, &query);
    dwarf->supplement.file = file;
    if (file) {
        read_units(dwarf, &dwarf->supplement.sections, file, nullptr);
        return;
    }
    struct error err;
    error_set(&err, "%s was not found, so inlined calls in %s lack their names", link.path,
              path_last_part(dwarf->module->module_path));
    note_failure(dwarf, &err);
}

static void prepare_for_split_units(struct dwarf_source *dwarf, const struct symbol_search *search)
{
    vec_push(&dwarf->folders, real_folder_of(&dwarf->arena, dwarf->file->path));
    vec_push(&dwarf->folders, real_folder_of(&dwarf->arena, dwarf->module->module_path));
    for (size_t i = 0; search && i < search->options.folder_count; i++)
        vec_push(&dwarf->folders, search->options.folders[i]);
    const char *names[] = {dwarf->module->module_path, dwarf->file->path};
    struct error err = {{}};
    for (size_t i = 0; i < dwarf->folders.count * 2; i++) {
        const char *path = arena_printf(&dwarf->arena, "%s/%s.dwp", dwarf->folders.items[i / 2],
                                        path_last_part(names[i % 2]));
        if (open_split_file(&dwarf->package, path, &err))
            return;
    }
    close_side_file(&dwarf->package);
    if (err.message[0])
        note_failure(dwarf, &err);
}

static bool has_split_units(const struct dwarf *dwarf)
{
    vec_each (unit, &dwarf->units)
        if (unit->split_name)
            return true;
    return false;
}

struct line_source *line_source_of_dwarf(const struct symbol_file *file,
                                         struct symbol_search *search,
                                         const struct symbol_query *module)
{
    struct dwarf_source *dwarf = memory_zeroed(1, sizeof *dwarf);
    dwarf->source = (struct line_source){.read_unit = read_unit, .close = close_source};
    dwarf->file = file;
    dwarf->module = module;
    open_supplement(dwarf, search);
    struct line_ranges ranges = {};
    read_units(dwarf, &dwarf->main, file, &ranges);
    line_ranges_flatten(&ranges, &dwarf->source.boundaries);
    vec_free(&ranges);
    dwarf->source.unit_count = dwarf->main.dwarf.units.count;
    if (has_split_units(&dwarf->main.dwarf))
        prepare_for_split_units(dwarf, search);
    return &dwarf->source;
}
