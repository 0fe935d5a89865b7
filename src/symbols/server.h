#pragma once

#include "symbols/http.h"
#include "symbols/query.h"
#include "symbols/server_list.h"

// Downloads the query's file, or gives null with a note. A miss is remembered for a while. Threads
// may ask at once, each with a query of its own.
struct symbol_file *server_ask(struct http_client *client, struct server *server,
                               const struct symbol_query *query);
