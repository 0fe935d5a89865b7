// Symbol files that are kept in the cache: downloaded, or unpacked from a cabinet.
#pragma once

#include "symbols/cache.h"
#include "symbols/query.h"

// What an earlier run stored for this build; null when there is none.
struct symbol_file *download_find(const struct symbol_query *query);

// Starts a draft of the cache's entry for this build.
bool download_begin(struct cache_draft *draft, const struct symbol_query *query, struct error *err);

// Ends the draft. A file that passes the query is kept: at `store_path` unless that is null or
// cannot be written, and otherwise in the cache. `origin` names it in messages.
struct symbol_file *download_finish(struct cache_draft *draft, const struct symbol_query *query,
                                    const char *origin, const char *store_path);

// Likewise for the one file in a cabinet (NAME.pd_), whatever the cabinet calls it.
struct symbol_file *download_from_cabinet(const char *cabinet_path,
                                          const struct symbol_query *query, const char *origin,
                                          const char *store_path);

// Makes the next run fetch a damaged file again. Does nothing to other files than downloads.
void download_forget(const struct symbol_file *file);
