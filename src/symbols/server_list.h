// The servers and folders that the user named in DEBUGINFOD_URLS and _NT_SYMBOL_PATH.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#include <stdatomic.h>

enum server_kind { SERVER_DEBUGINFOD, SERVER_MICROSOFT, SERVER_FOLDER };

struct server {
    enum server_kind kind;
    const char *location;    // With no slash at its end.
    const char *local_store; // Where the user wants its files to be kept; may be null.
    atomic_bool is_unreachable;
};

struct server_list {
    struct server *items;
    size_t count, capacity;
};

void server_list_read(struct arena *owner, struct server_list *list);
