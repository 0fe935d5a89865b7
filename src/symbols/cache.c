// An entry is one file: its contents, then a trailer. The file is named after a hash of the key,
// so no text from a binary or a server ever becomes part of a path.
#include "symbols/cache.h"

#include "base/buffer.h"
#include "base/table.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/thread.h"
#include "symbols/cache_folder.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 2 << 20, LARGEST_CHECKED = 256 << 20 };

struct trailer {
    uint64_t size, key_hash, checksum;
};

struct chunks {
    struct span bytes;
    uint64_t hashes[LARGEST_CHECKED / CHUNK_BYTES];
};

static void hash_chunk(void *context, size_t index, size_t)
{
    struct chunks *chunks = context;
    size_t offset = index * CHUNK_BYTES;
    size_t size = min_u64(CHUNK_BYTES, chunks->bytes.size - offset);
    chunks->hashes[index] = hash_bytes(span_slice(chunks->bytes, offset, size));
}

static uint64_t checksum(struct span contents)
{
    if (contents.size > LARGEST_CHECKED)
        return 0;
    struct chunks chunks = {.bytes = contents};
    size_t count = (contents.size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    os_parallel_for(count, hash_chunk, &chunks);
    return hash_bytes((struct span){(const uint8_t *)chunks.hashes, count * sizeof(uint64_t)});
}

// Two hashes identify the key: one is in the file's name, and the other in its trailer.
static char *entry_path(struct arena *owner, const char *kind, struct span key, uint64_t *key_hash,
                        struct error *err)
{
    const char *folder = cache_folder(owner, err);
    if (!folder)
        return nullptr;
    struct buffer whole_key = {};
    buffer_text(&whole_key, WEFT_VERSION);
    buffer_bytes(&whole_key, key.data, key.size);
    uint64_t name_hash = hash_bytes(buffer_view(&whole_key));
    buffer_text(&whole_key, kind);
    *key_hash = hash_bytes(buffer_view(&whole_key));
    vec_free(&whole_key);
    return arena_printf(owner, "%s/%s-%016" PRIx64 CACHE_SUFFIX, folder, kind, name_hash);
}

static bool find_contents(struct cache_entry *entry, uint64_t key_hash)
{
    struct trailer trailer;
    if (entry->mapping.size < sizeof trailer)
        return false;
    entry->contents = span_slice(entry->mapping, 0, entry->mapping.size - sizeof trailer);
    memcpy(&trailer, entry->mapping.data + entry->contents.size, sizeof trailer);
    return trailer.size == entry->contents.size && trailer.key_hash == key_hash &&
           trailer.checksum == checksum(entry->contents);
}

bool cache_get(const char *kind, struct span key, struct cache_entry *entry)
{
    *entry = (struct cache_entry){};
    struct arena scratch = {};
    struct error unused;
    uint64_t key_hash;
    const char *path = entry_path(&scratch, kind, key, &key_hash, &unused);
    bool found =
        path && os_map_file(path, &entry->mapping, &unused) && find_contents(entry, key_hash);
    if (found)
        os_mark_used(path);
    else
        cache_release(entry);
    arena_free(&scratch);
    return found;
}

void cache_release(struct cache_entry *entry)
{
    os_unmap_file(entry->mapping);
    *entry = (struct cache_entry){};
}

void cache_remove(const char *kind, struct span key)
{
    struct arena scratch = {};
    struct error unused;
    uint64_t key_hash;
    const char *path = entry_path(&scratch, kind, key, &key_hash, &unused);
    if (path)
        remove(path);
    arena_free(&scratch);
}

bool cache_draft_open(struct cache_draft *draft, const char *kind, struct span key,
                      struct error *err)
{
    *draft = (struct cache_draft){};
    draft->entry_path = entry_path(&draft->arena, kind, key, &draft->key_hash, err);
    if (draft->entry_path && os_make_folders(cache_folder(&draft->arena, err), err)) {
        draft->path = arena_printf(&draft->arena, "%s-XXXXXX", draft->entry_path);
        draft->file = os_create_unique_file(draft->path, err);
    }
    if (!draft->file)
        arena_free(&draft->arena);
    return draft->file;
}

bool cache_draft_map(struct cache_draft *draft, struct cache_entry *entry, struct error *err)
{
    *entry = (struct cache_entry){};
    if (fflush(draft->file) != 0 || ferror(draft->file))
        return error_set_errno(err, "cannot write %s", draft->path);
    bool mapped = os_map_file(draft->path, &entry->mapping, err);
    entry->contents = entry->mapping;
    return mapped;
}

bool cache_draft_commit(struct cache_draft *draft)
{
    struct error unused;
    struct cache_entry written;
    uint64_t limit;
    cache_limit(&limit, &unused);
    bool mapped = cache_draft_map(draft, &written, &unused);
    struct trailer trailer = {written.contents.size, draft->key_hash, checksum(written.contents)};
    cache_release(&written);
    uint64_t size = trailer.size + sizeof trailer;
    bool stored = mapped && size <= limit && fwrite(&trailer, sizeof trailer, 1, draft->file);
    stored &= fclose(draft->file) == 0;
    stored = stored && os_move_file(draft->path, draft->entry_path, &unused);
    if (stored)
        cache_account(cache_folder(&draft->arena, &unused), size, limit);
    else
        remove(draft->path);
    arena_free(&draft->arena);
    return stored;
}

void cache_draft_discard(struct cache_draft *draft)
{
    fclose(draft->file);
    remove(draft->path);
    arena_free(&draft->arena);
}

bool cache_put(const char *kind, struct span key, struct span contents)
{
    struct cache_draft draft;
    struct error unused;
    if (!cache_draft_open(&draft, kind, key, &unused))
        return false;
    if (contents.size)
        fwrite(contents.data, 1, contents.size, draft.file);
    return cache_draft_commit(&draft);
}
