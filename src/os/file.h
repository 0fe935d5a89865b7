// Files and folders. Paths are UTF-8.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Maps a regular file for reading. An empty file gives an empty span.
bool os_map_file(const char *path, struct span *contents, struct error *err);
void os_unmap_file(struct span contents);

// Readers see the old file or the whole new one, even if weft is killed meanwhile.
bool os_replace_file(const char *path, struct span contents, struct error *err);

// Makes the folder and its missing parents, private to the user.
bool os_make_folders(const char *path, struct error *err);
