#include "symbols/search.h"

#include "os/folder.h"
#include "symbols/download.h"
#include "symbols/find_local.h"

enum { MAX_INDEXED_ENTRIES = 200000 };

struct symbol_search *symbol_search_new(struct symbol_search_options options, struct error *err)
{
    struct symbol_search *search = memory_zeroed(1, sizeof *search);
    const char **folders = arena_new(&search->arena, const char *, options.folder_count);
    for (size_t i = 0; i < options.folder_count; i++) {
        folders[i] = arena_text(&search->arena, span_of_text(options.folders[i]));
        if (!os_describe_path(folders[i], &(struct folder_entry){})) {
            error_set_errno(err, "cannot look for symbols in %s", folders[i]);
            symbol_search_free(search);
            return nullptr;
        }
    }
    search->options = options;
    search->options.folders = folders;
    if (options.use_servers)
        server_list_read(&search->arena, &search->servers);
    if (search->servers.count)
        search->client = http_client_new();
    return search;
}

void symbol_search_free(struct symbol_search *search)
{
    if (!search)
        return;
    if (search->client)
        http_client_free(search->client);
    vec_free(&search->servers);
    vec_free(&search->index);
    arena_free(&search->arena);
    free(search);
}

static void index_file(struct symbol_search *search, const char *path)
{
    struct error unused;
    struct symbol_file *file = symbol_file_open(path, &unused);
    struct span id = file ? file->binary.id : (struct span){};
    id.data = arena_copy(&search->arena, id.data, id.size);
    vec_push(&search->index, {path, id});
    symbol_file_close(file);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct folder_entry *)a)->name, ((const struct folder_entry *)b)->name);
}

// Breadth first, so that the limit cuts off what is deepest.
static void index_folder(struct symbol_search *search, const char *root)
{
    VEC(const char *) folders = {};
    struct interner seen = {}; // Links can make loops.
    size_t entries = 0;
    vec_push(&folders, root);
    for (size_t i = 0; i < folders.count && entries < MAX_INDEXED_ENTRIES; i++) {
        const char *resolved = os_resolve_path(&search->arena, folders.items[i]);
        size_t known = seen.keys.count;
        struct folder_listing listing;
        struct error unused;
        if (!resolved || interner_add(&seen, span_of_text(resolved)) <= known ||
            !os_list_folder(&search->arena, resolved, &listing, &unused))
            continue;
        vec_sort(&listing, compare_names);
        entries += listing.count;
        vec_each (entry, &listing) {
            const char *path = arena_printf(&search->arena, "%s/%s", folders.items[i], entry->name);
            if (entry->is_folder)
                vec_push(&folders, path);
            else if (entry->bytes)
                index_file(search, path);
        }
    }
    search->index_is_partial |= entries >= MAX_INDEXED_ENTRIES;
    interner_free(&seen);
    vec_free(&folders);
}

static void build_index(struct symbol_search *search)
{
    for (size_t i = 0; i < search->options.folder_count; i++) {
        struct folder_entry entry;
        if (os_describe_path(search->options.folders[i], &entry) && entry.is_folder)
            index_folder(search, entry.name);
        else
            index_file(search, search->options.folders[i]);
    }
    search->is_indexed = true;
}

// Such a file is worth a note when it turns out to be wrong.
static bool is_named_after_module(const struct symbol_query *query, const char *path)
{
    static const char *const suffixes[] = {"", ".debug", ".dbg", ".sym", ".full", ".unstripped"};
    const char *name = path_last_part(path);
    const char *module = path_last_part(query->module_path);
    size_t length = strlen(module);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strncmp(name, module, length) == 0 && strcmp(name + length, suffixes[i]) == 0)
            return true;
    size_t stem = strrchr(module, '.') ? (size_t)(strrchr(module, '.') - module) : length;
    if (query->program && strncmp(name, module, stem) == 0 && strcmp(name + stem, ".map") == 0)
        return symbol_file_is_map(path);
    return (query->link.name && strcmp(name, path_last_part(query->link.name)) == 0) ||
           (query->pdb_path && strcmp(name, path_last_part(query->pdb_path)) == 0);
}

// Whatever the file's name, and however deep it lies.
static struct symbol_file *find_in_index(struct symbol_search *search,
                                         const struct symbol_query *query)
{
    struct symbol_file *found = nullptr;
    if (!search->is_indexed)
        build_index(search);
    vec_each (file, &search->index)
        if (!found && query->id.size && span_equal(file->id, query->id))
            found = symbol_query_try(query, file->path);
    vec_each (file, &search->index)
        if (!found && is_named_after_module(query, file->path))
            found = symbol_query_try(query, file->path);
    if (!found && search->index_is_partial)
        symbol_note(query->notes, "Only %d files were searched for symbols: name a smaller folder",
                    MAX_INDEXED_ENTRIES);
    return found;
}

struct symbol_file *symbol_search_locally(struct symbol_search *search,
                                          const struct symbol_query *query)
{
    if (!search)
        return find_on_system(query);
    struct symbol_file *found = nullptr;
    for (size_t i = 0; i < search->options.folder_count && !found; i++)
        found = find_in_folder(query, search->options.folders[i]);
    if (!found)
        found = find_on_system(query);
    vec_each (server, &search->servers)
        if (!found && server->kind == SERVER_FOLDER && query->pdb_path)
            found = find_in_folder(query, server->location);
    return found ? found : find_in_index(search, query);
}

struct symbol_file *symbol_search_servers(struct symbol_search *search,
                                          const struct symbol_query *query)
{
    if (!search || !search->options.use_servers || !query->id.size)
        return nullptr;
    struct symbol_file *found = download_find(query);
    vec_each (server, &search->servers)
        if (!found)
            found = server_ask(search->client, server, query);
    if (found && symbol_file_meets(found, query->need))
        return found;
    symbol_file_close(found);
    return nullptr;
}
