#include "symbols/find_local.h"

#include "os/folder.h"
#include "symbols/store.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

// Candidates are tried in turn until one is found.
struct attempt {
    const struct symbol_query *query;
    struct symbol_file *found;
    struct arena arena;
};

static PRINTF_LIKE(2, 3) void try_path(struct attempt *attempt, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!attempt->found)
        attempt->found =
            symbol_query_try(attempt->query, arena_vprintf(&attempt->arena, format, args));
    va_end(args);
}

static struct symbol_file *finish(struct attempt *attempt)
{
    arena_free(&attempt->arena);
    return attempt->found;
}

static void try_build_id(struct attempt *attempt, const char *folder)
{
    const char *id = symbol_id_text(&attempt->arena, attempt->query->id);
    if (*id)
        try_path(attempt, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2);
}

static void try_link(struct attempt *attempt, const char *folder, const char *inside)
{
    if (attempt->query->link.name)
        try_path(attempt, "%s%s/%s", folder, inside, path_last_part(attempt->query->link.name));
}

static void try_pdb(struct attempt *attempt, const char *folder)
{
    if (attempt->query->pdb_path)
        try_path(attempt, "%s/%s", folder, path_last_part(attempt->query->pdb_path));
}

// Other linkers give their maps the same name, and those deserve no note.
static void try_map(struct attempt *attempt, const char *folder)
{
    if (attempt->found || !attempt->query->program)
        return;
    const char *name =
        path_with_suffix(&attempt->arena, path_last_part(attempt->query->module_path), ".map");
    const char *path = arena_printf(&attempt->arena, "%s/%s", folder, name);
    if (symbol_file_is_map(path))
        try_path(attempt, "%s", path);
}

struct symbol_file *find_in_folder(const struct symbol_query *query, const char *folder)
{
    struct attempt attempt = {.query = query};
    const char *name = path_last_part(query->module_path);
    attempt.found = store_find(query, folder);
    try_pdb(&attempt, folder);
    try_build_id(&attempt, folder);
    if (query->id.size)
        try_path(&attempt, "%s/%s/debuginfo", folder, symbol_id_text(&attempt.arena, query->id));
    try_link(&attempt, folder, "");
    try_path(&attempt, "%s/%s.debug", folder, name);
    try_path(&attempt, "%s/%s", folder, name);
    try_map(&attempt, folder);
    return finish(&attempt);
}

struct symbol_file *find_on_system(const struct symbol_query *query)
{
    struct attempt attempt = {.query = query};
    const char *resolved = os_resolve_path(&attempt.arena, query->module_path);
    const char *path = resolved ? resolved : query->module_path;
    const char *folder = path_folder(&attempt.arena, path);
    try_pdb(&attempt, folder);
    // Not on a share: opening one sends the user's credentials to a host that the binary chose.
    if (query->pdb_path && strspn(query->pdb_path, "/\\") < 2)
        try_path(&attempt, "%s", path_join(&attempt.arena, folder, query->pdb_path));
    try_build_id(&attempt, SYSTEM_FOLDER);
    try_link(&attempt, folder, "");
    try_link(&attempt, folder, "/.debug");
    try_link(&attempt, SYSTEM_FOLDER, folder);
    if (query->id.size)
        try_path(&attempt, "%s.debug", path);
    try_map(&attempt, folder);
    return finish(&attempt);
}
