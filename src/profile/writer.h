// Writes a recording as the run goes. The functions that add a table's record give its number.
// Records are buffered until a flush. After a write fails, later ones are dropped, the file stays
// readable up to its last whole part, and flush and close give the first error.
#pragma once

#include "base/error.h"
#include "profile/model.h"

#include <stdio.h>

struct profile_writer;

// Takes over `file`, which is empty and open for writing. `path` is for messages.
struct profile_writer *profile_writer_new(FILE *file, const char *path, const struct profile_run *);

uint32_t profile_write_module(struct profile_writer *, const struct profile_module *);
uint32_t profile_write_function(struct profile_writer *, const struct profile_function *);
uint32_t profile_write_path(struct profile_writer *, const struct profile_path *);
uint32_t profile_write_process(struct profile_writer *, const struct profile_process *);
uint32_t profile_write_thread(struct profile_writer *, const struct profile_thread *);
uint32_t profile_write_object(struct profile_writer *, const struct profile_object *);
uint32_t profile_write_label(struct profile_writer *, const char *name);

void profile_write_thread_name(struct profile_writer *, uint32_t thread, const char *name);
void profile_write_object_name(struct profile_writer *, uint32_t object, const char *name);
void profile_write_coverage(struct profile_writer *, const struct profile_coverage *);
void profile_write_slice(struct profile_writer *, const struct profile_slice *);
void profile_write_late_waker(struct profile_writer *, const struct profile_late_waker *);
// A sentence for the user, which every report repeats.
void profile_write_note(struct profile_writer *, const char *note);
void profile_write_end(struct profile_writer *, const struct profile_end *);

// Once it returns, another process that opens the file sees all that was written.
bool profile_writer_flush(struct profile_writer *, struct error *err);
uint64_t profile_writer_file_bytes(const struct profile_writer *);

// Flushes, closes the file and frees the writer.
bool profile_writer_close(struct profile_writer *, struct error *err);

// Frees the arrays that the slice holds, and leaves it empty.
void profile_slice_free(struct profile_slice *slice);
