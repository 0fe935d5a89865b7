// Files and folders. Paths are UTF-8.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

// Maps a regular file for reading. An empty file gives an empty span.
bool os_map_file(const char *path, struct span *contents, struct error *err);
void os_unmap_file(struct span contents);

// Readers see the old file or the whole new one, even if weft is killed meanwhile.
bool os_replace_file(const char *path, struct span contents, struct error *err);

// Reads what has arrived on stdin, and waits only while that is nothing. Gives 0 at its end.
bool os_read_input(void *bytes, size_t capacity, size_t *size, struct error *err);

// Opens a file for writing. It can be read and moved meanwhile, and no child process inherits it.
// Failure sets errno, to EEXIST when the file `must_be_new` and is not.
FILE *os_create_file(const char *path, bool must_be_new);

// Creates a file for writing, private to the user. Replaces the XXXXXX that ends `path`.
FILE *os_create_unique_file(char *path, struct error *err);

// Replaces `to` in one step.
bool os_move_file(const char *from, const char *to, struct error *err);

// Makes the folder and its missing parents, private to the user.
bool os_make_folders(const char *path, struct error *err);
