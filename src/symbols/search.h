// The places that the user named: folders, and servers.
#pragma once

#include "symbols/query.h"

struct indexed_file {
    const char *path;
    struct span id;
};

struct symbol_search {
    struct symbol_search_options options;
    VEC(struct indexed_file) index; // All that the folders hold, listed when names do not help.
    bool is_indexed, index_is_partial;
    struct arena arena;
};

// A file in the user's folders, whatever its name and however deep; NULL when there is none.
struct symbol_file *symbol_search_folders(struct symbol_search *search,
                                          const struct symbol_query *query);
