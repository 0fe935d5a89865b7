// A file that a user named as a command's output. It is written beside its place and moved there
// when whole, so neither a failure nor Ctrl-C harms an old file. One may be open at a time.
#pragma once

#include "base/error.h"

#include <stdio.h>

// "-" is stdout. That, pipes and devices are written directly. Symbolic links are followed, and an
// old file's permissions are kept. The caller closes the stream, and then calls os_output_finish.
FILE *os_output_open(const char *path, struct error *err);

// Puts the file in place if `is_whole`, and otherwise removes it and leaves `err` alone. Gives
// whether it is in place.
bool os_output_finish(const char *path, bool is_whole, struct error *err);

bool os_file_exists(const char *path);

// Whether both exist and are one file, by whatever names.
bool os_is_same_file(const char *path, const char *other_path);
