// Microsoft's symbol stores, which are laid out alike on servers and in folders:
// NAME.pdb/GUIDage/NAME.pdb, with the name's first two letters in front when there is an
// index2.txt.
#pragma once

#include "symbols/query.h"

enum store_file { STORE_PLAIN, STORE_CABINET, STORE_POINTER };

// The file's place inside a store. Null when the PDB's name could lead out of the store.
const char *store_place(struct arena *owner, const struct symbol_query *query, enum store_file file,
                        bool has_two_tiers, bool for_url);

// The same, for a store that is a folder, with the folder in front.
const char *store_path(struct arena *owner, const struct symbol_query *query, const char *folder,
                       enum store_file file);

// What a file.ptr says: "PATH:" and where the file is, or "MSG:" and why it is not to be had.
const char *store_pointer_text(struct arena *owner, const char *path);

struct symbol_file *store_find(const struct symbol_query *query, const char *folder); // Or null.
