#include "symbols/download.h"

#include "os/file.h"

#include <mspack.h>

#define KIND "download"

struct symbol_file *download_find(const struct symbol_query *query)
{
    struct cache_entry entry;
    if (!cache_get(KIND, query->id, &entry))
        return nullptr;
    struct arena scratch = {};
    struct error unused;
    const char *origin =
        arena_printf(&scratch, "the download for %s", path_last_part(query->module_path));
    struct symbol_file *file =
        symbol_file_of_mapping(origin, entry.mapping, entry.contents, &unused);
    arena_free(&scratch);
    if (file)
        file->is_download = true;
    return file;
}

bool download_begin(struct cache_draft *draft, const struct symbol_query *query, struct error *err)
{
    return cache_draft_open(draft, KIND, query->id, err);
}

static bool copy_to_store(struct span contents, const char *path)
{
    struct arena scratch = {};
    struct error unused;
    bool copied = os_make_folders(path_folder(&scratch, path), &unused) &&
                  os_replace_file(path, contents, &unused);
    arena_free(&scratch);
    return copied;
}

struct symbol_file *download_finish(struct cache_draft *draft, const struct symbol_query *query,
                                    const char *origin, const char *store_path)
{
    struct cache_entry entry;
    struct error err;
    struct symbol_file *file = nullptr;
    if (cache_draft_map(draft, &entry, &err))
        file = symbol_file_of_mapping(origin, entry.mapping, entry.contents, &err);
    if (!file)
        symbol_note(query->notes, "%s", err.message);
    if (file && !symbol_query_is_same_build(query, file)) {
        symbol_file_close(file);
        file = nullptr;
    }
    if (file)
        file->is_download = true;
    if (file && !(store_path && copy_to_store(file->binary.bytes, store_path)))
        cache_draft_commit(draft);
    else
        cache_draft_discard(draft);
    return file;
}

static bool unpack_cabinet(const char *cabinet_path, const char *out_path)
{
    struct mscab_decompressor *unpacker = mspack_create_cab_decompressor(nullptr);
    struct mscabd_cabinet *cabinet = unpacker ? unpacker->open(unpacker, cabinet_path) : nullptr;
    bool unpacked = cabinet && cabinet->files &&
                    unpacker->extract(unpacker, cabinet->files, out_path) == MSPACK_ERR_OK;
    if (cabinet)
        unpacker->close(unpacker, cabinet);
    mspack_destroy_cab_decompressor(unpacker);
    return unpacked;
}

struct symbol_file *download_from_cabinet(const char *cabinet_path,
                                          const struct symbol_query *query, const char *origin,
                                          const char *store_path)
{
    struct cache_draft draft;
    struct error err;
    if (!download_begin(&draft, query, &err)) {
        symbol_note(query->notes, "%s cannot be unpacked: %s", origin, err.message);
        return nullptr;
    }
    if (unpack_cabinet(cabinet_path, draft.path) && fseek(draft.file, 0, SEEK_END) == 0)
        return download_finish(&draft, query, origin, store_path);
    symbol_note(query->notes, "%s is a damaged cabinet, so it was not used", origin);
    cache_draft_discard(&draft);
    return nullptr;
}

void download_forget(const struct symbol_file *file)
{
    if (file->is_download)
        cache_remove(KIND, file->binary.id);
}
