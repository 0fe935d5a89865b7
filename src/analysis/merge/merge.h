// Sums recordings into one. Its snapshot N holds each input's snapshot N, one after the other in
// time. Threads stay apart; functions, paths and wait objects that correspond become one.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Takes over `file`, as profile_writer_new does. `warn` hears what the sum's reader should know.
bool merge_recordings(char *const *inputs, size_t count, FILE *file, const char *path,
                      void (*warn)(const char *note), struct error *err);
