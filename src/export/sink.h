// Where an export's bytes go. Writers append to `out`, and call sink_drain between records.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

struct sink {
    struct buffer out;
    const char *path;
    FILE *file;
    bool is_gzipped;
    int write_errno; // Of the first write that failed.
};

// `path` is as os_output_open takes it. A name that ends in .gz is always compressed.
bool sink_open(struct sink *sink, const char *path, bool is_gzipped, struct error *err);

// Writes `out` to the file and empties it, when it has grown large enough for that to pay.
void sink_drain(struct sink *sink);

// The file appears only if `is_whole` and every write succeeded; otherwise this gives false.
bool sink_close(struct sink *sink, bool is_whole, struct error *err);
