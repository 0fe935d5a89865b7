#include "symbols/cache_folder.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder.h"

#include <ctype.h>
#include <errno.h>

#define DEFAULT_LIMIT UINT64_C(10000000000)
#define ABANDONED_AFTER_NS (3600 * NS_PER_S)

// Each writer appends the size of what it added, which spares it from listing the whole folder.
#define LEDGER "%s/sizes" CACHE_SUFFIX
enum { LISTING_EVERY = 256 };

const char *cache_folder(struct arena *owner, struct error *err)
{
    const char *chosen = getenv("WEFT_CACHE_DIR");
    if (chosen && *chosen)
        return chosen;
    const char *caches = os_user_cache_folder(owner);
    if (caches)
        return arena_printf(owner, "%s/weft", caches);
    error_set(err, "there is no folder for the cache: set WEFT_CACHE_DIR");
    return nullptr;
}

bool cache_limit(uint64_t *bytes, struct error *err)
{
    static const char units[] = "KMGT";
    const char *text = getenv("WEFT_CACHE_LIMIT");
    *bytes = DEFAULT_LIMIT;
    if (!text || !*text)
        return true;
    char *end;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : nullptr;
    if (unit) {
        bool is_binary = end[1] == 'i';
        for (const char *step = units; step <= unit; step++)
            size *= is_binary ? 1024 : 1000;
        end += 1 + is_binary;
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !isdigit((unsigned char)*text) || size > 1e18)
        return error_set(err, "WEFT_CACHE_LIMIT is '%s', but should be a size like 500M or 2G",
                         text);
    *bytes = (uint64_t)size;
    return true;
}

// Entries are named KIND-HASH.weft-cache.
static void list_if_ours(struct cache_listing *listing, const char *folder,
                         const struct folder_entry *entry)
{
    const char *dash = strchr(entry->name, '-');
    const char *suffix = strstr(entry->name, CACHE_SUFFIX);
    if (entry->is_folder || !suffix || dash + 1 + strspn(dash + 1, "0123456789abcdef") != suffix)
        return;
    vec_push(&listing->files,
             {.used_unix_ns = entry->used_unix_ns,
              .size = entry->bytes,
              .path = arena_printf(&listing->arena, "%s/%s", folder, entry->name),
              .kind = arena_printf(&listing->arena, "%.*s", (int)(dash - entry->name), entry->name),
              .is_draft = strcmp(suffix, CACHE_SUFFIX) != 0});
    listing->size += entry->bytes;
}

bool cache_list(struct cache_listing *listing, const char *folder, struct error *err)
{
    *listing = (struct cache_listing){};
    struct folder_listing entries;
    if (!os_describe_path(folder, &(struct folder_entry){}))
        return true;
    if (!os_list_folder(&listing->arena, folder, &entries, err))
        return false;
    vec_each (entry, &entries)
        list_if_ours(listing, folder, entry);
    vec_sort_by_leading_u64(&listing->files);
    return true;
}

void cache_listing_free(struct cache_listing *listing)
{
    vec_free(&listing->files);
    arena_free(&listing->arena);
}

bool cache_clear(const struct cache_listing *listing, const char *folder, struct error *err)
{
    struct arena scratch = {};
    remove(arena_printf(&scratch, LEDGER, folder));
    arena_free(&scratch);
    bool cleared = true;
    vec_each (file, &listing->files)
        if (remove(file->path) != 0 && errno != ENOENT)
            cleared = error_set_errno(err, "cannot remove %s", file->path);
    return cleared;
}

static void append_to_ledger(const char *ledger, uint64_t bytes)
{
    FILE *file = fopen(ledger, "ab");
    if (file) {
        fwrite(&bytes, sizeof bytes, 1, file);
        fclose(file);
    }
}

// Killed writers and users leave the ledger inexact, so it is trusted only for a while.
static bool ledger_shows_room(const char *ledger, uint64_t limit)
{
    struct span bytes;
    struct error unused;
    if (!os_map_file(ledger, &bytes, &unused))
        return false;
    struct cursor in = cursor_at(bytes, 0);
    uint64_t total = 0;
    while (cursor_left(&in) && total <= limit)
        total += min_u64(cursor_u64(&in), limit + 1);
    size_t records = bytes.size / sizeof total;
    os_unmap_file(bytes);
    return !in.failed && total <= limit && records > 1 && records < LISTING_EVERY;
}

// Gives the size of what is left.
static uint64_t trim(const char *folder, uint64_t limit)
{
    struct cache_listing listing;
    struct error unused;
    cache_list(&listing, folder, &unused);
    uint64_t size = listing.size, now = os_unix_time_ns();
    vec_each (file, &listing.files) {
        bool goes = file->is_draft ? file->used_unix_ns + ABANDONED_AFTER_NS < now : size > limit;
        if (goes && remove(file->path) == 0)
            size -= file->size;
    }
    cache_listing_free(&listing);
    return size;
}

void cache_account(const char *folder, uint64_t added_bytes, uint64_t limit)
{
    struct arena scratch = {};
    const char *ledger = arena_printf(&scratch, LEDGER, folder);
    append_to_ledger(ledger, added_bytes);
    if (!ledger_shows_room(ledger, limit)) {
        // In this order, what others add meanwhile may be counted twice, but is never missed.
        remove(ledger);
        append_to_ledger(ledger, trim(folder, limit));
    }
    arena_free(&scratch);
}
