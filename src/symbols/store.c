#include "symbols/store.h"

#include "os/file.h"
#include "os/folder.h"
#include "symbols/download.h"
#include "symbols/http.h"

#include <inttypes.h>

enum { LONGEST_POINTER = 1000 };

static bool is_safe_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("/\\:", *at))
            return false;
    return *name && *name != '.'; // Two leading dots would climb out of a store with two tiers.
}

static const char *id_text(struct arena *owner, struct span id)
{
    struct cursor in = cursor_at(id, 0);
    uint32_t first = cursor_u32(&in), second = cursor_u16(&in), third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    return arena_printf(owner, "%08" PRIX32 "%04" PRIX32 "%04" PRIX32 "%016" PRIX64 "%" PRIX32,
                        first, second, third, rest, cursor_u32(&in));
}

const char *store_place(struct arena *owner, const struct symbol_query *query, enum store_file file,
                        bool has_two_tiers, bool for_url)
{
    const char *name = query->pdb_path ? path_last_part(query->pdb_path) : "";
    if (!is_safe_name(name) || query->id.size != PE_ID_SIZE)
        return nullptr;
    const char *parts[] = {
        arena_printf(owner, "%.2s", name),
        name,
        id_text(owner, query->id),
        file == STORE_PLAIN     ? name
        : file == STORE_CABINET ? arena_printf(owner, "%.*s_", (int)strlen(name) - 1, name)
                                : "file.ptr",
    };
    const char *place = "";
    for (size_t i = !has_two_tiers; i < COUNT_OF(parts); i++)
        place =
            arena_printf(owner, "%s/%s", place, for_url ? url_escape(owner, parts[i]) : parts[i]);
    return place + 1;
}

static bool exists(const char *path)
{
    return os_describe_path(path, &(struct folder_entry){});
}

const char *store_path(struct arena *owner, const struct symbol_query *query, const char *folder,
                       enum store_file file)
{
    bool has_two_tiers = exists(arena_printf(owner, "%s/index2.txt", folder));
    const char *place = store_place(owner, query, file, has_two_tiers, false);
    return place ? arena_printf(owner, "%s/%s", folder, place) : nullptr;
}

const char *store_pointer_text(struct arena *owner, const char *path)
{
    struct span contents;
    struct error unused;
    os_map_file(path, &contents, &unused);
    char *text =
        arena_text(owner, span_slice(contents, 0, min_u64(contents.size, LONGEST_POINTER)));
    os_unmap_file(contents);
    text[strcspn(text, "\r\n")] = 0;
    return text;
}

static struct symbol_file *find(struct arena *scratch, const struct symbol_query *query,
                                const char *folder)
{
    const char *path = store_path(scratch, query, folder, STORE_PLAIN);
    struct symbol_file *file = path ? symbol_query_try(query, path) : nullptr;
    if (file || !path)
        return file;
    path = store_path(scratch, query, folder, STORE_CABINET);
    if (exists(path) && ((file = download_find(query)) ||
                         (file = download_from_cabinet(path, query, path, nullptr))))
        return file;
    const char *text =
        store_pointer_text(scratch, store_path(scratch, query, folder, STORE_POINTER));
    if (strncmp(text, "MSG:", 4) == 0) {
        symbol_note(query->notes, "%s says of %s: %s", folder, query->pdb_path, text + 4);
        return nullptr;
    }
    return *text ? symbol_query_try(query, strncmp(text, "PATH:", 5) == 0 ? text + 5 : text)
                 : nullptr;
}

struct symbol_file *store_find(const struct symbol_query *query, const char *folder)
{
    struct arena scratch = {};
    struct symbol_file *file = find(&scratch, query, folder);
    arena_free(&scratch);
    return file;
}
