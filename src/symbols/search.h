// The places that the user named: folders, and servers.
#pragma once

#include "symbols/server.h"

struct indexed_file {
    const char *path;
    struct span id;
};

struct symbol_search {
    struct symbol_search_options options;
    VEC(struct indexed_file) index; // All that the folders hold, listed when names do not help.
    bool is_indexed, index_is_partial;
    struct server_list servers;
    struct http_client *client;
    struct arena arena;
};

// Each gives null when it finds nothing. `search` may be null.
struct symbol_file *symbol_search_locally(struct symbol_search *search,
                                          const struct symbol_query *query);

// Earlier downloads come first. Threads may ask at once, each with a query of its own.
struct symbol_file *symbol_search_servers(struct symbol_search *search,
                                          const struct symbol_query *query);
