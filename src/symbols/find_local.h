// The usual places for symbol files on this machine. Each function gives null when it finds none.
#pragma once

#include "symbols/query.h"

// By the names that tools give to symbol files, directly inside `folder` or in a store's layout.
struct symbol_file *find_in_folder(const struct symbol_query *query, const char *folder);

// Beside the module, and in the system's folder.
struct symbol_file *find_on_system(const struct symbol_query *query);
