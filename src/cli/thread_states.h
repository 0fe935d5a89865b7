#pragma once

#include "base/error.h"
#include "profile/model.h"

#include <stdio.h>

// Prints each thread's stack, what it waits on and who holds that, and names any deadlock. The
// recording must have been flushed since the states' threads, paths and objects were written.
// As JSON, this is what `weft report --view stacks --json` prints.
bool print_thread_states(FILE *stream, const char *recording_path,
                         const struct profile_thread_state *states, size_t count, bool as_json,
                         struct error *err);
