#include "base/table.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/options.h"
#include "symbols/cache_folder.h"

#include <stdio.h>

static void print_kinds(const struct cache_listing *listing)
{
    struct total {
        uint64_t files, bytes;
    };
    struct interner kinds = {};
    VEC(struct total) totals = {};
    vec_each (file, &listing->files) {
        uint32_t kind =
            interner_add(&kinds, span_of_text(file->is_draft ? "unfinished" : file->kind));
        vec_extend_to(&totals, kind);
        totals.items[kind - 1].files++;
        totals.items[kind - 1].bytes += file->size;
    }
    for (size_t i = 0; i < totals.count; i++)
        printf("  %-12s %7s %10s\n", (const char *)kinds.keys.items[i].data,
               format_count(totals.items[i].files).text, format_bytes(totals.items[i].bytes).text);
    vec_free(&totals);
    interner_free(&kinds);
}

static bool print_status(const struct cache_listing *listing, const char *shown_folder,
                         struct error *err)
{
    uint64_t limit;
    if (!cache_limit(&limit, err))
        return false;
    printf("Folder:  %s\nSize:    %s of at most %s\nEntries: %s\n", shown_folder,
           format_bytes(listing->size).text, format_bytes(limit).text,
           format_count(listing->files.count).text);
    print_kinds(listing);
    return true;
}

static bool act(bool clears, struct error *err)
{
    struct arena arena = {};
    struct cache_listing listing = {};
    struct buffer shown_folder = {};
    const char *folder = cache_folder(&arena, err);
    bool done = folder && cache_list(&listing, folder, err);
    if (done) {
        text_append_printable(&shown_folder, folder);
        done = clears ? cache_clear(&listing, folder, err)
                      : print_status(&listing, text_of(&shown_folder), err);
    }
    if (done && clears)
        printf("Removed %s from %s\n", format_bytes(listing.size).text, text_of(&shown_folder));
    vec_free(&shown_folder);
    cache_listing_free(&listing);
    arena_free(&arena);
    return done;
}

static int run(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "status";
    bool clears = strcmp(action, "clear") == 0;
    if (argc > 2 || (!clears && strcmp(action, "status") != 0)) {
        print_message("'%s' is not understood: use `weft cache status` or `weft cache clear`",
                      argv[argc - 1]);
        return 2;
    }
    struct error err;
    if (act(clears, &err))
        return 0;
    print_message("%s", err.message);
    return 1;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "Show or clear the cache of symbols, downloads and patch plans",
    .help = "Usage: weft cache status|clear\n\n"
            "  status    Where the cache is, and what it holds\n"
            "  clear     Remove all of it. Other files in its folder stay\n\n"
            "WEFT_CACHE_DIR chooses the folder. WEFT_CACHE_LIMIT sets the size past which the\n"
            "least recently used entries go: 10G unless set.\n\n"
            "Examples:\n"
            "  weft cache status\n"
            "  WEFT_CACHE_DIR=/scratch/weft weft cache clear\n",
    .run = run,
};
