#include "profile/writer.h"

#include "base/arena.h"
#include "profile/part.h"
#include "profile/slice_writer.h"

// A part is written unasked once it holds this much, which bounds the memory on both sides.
enum { FULL_PART_BYTES = 4 << 20 };

struct profile_writer {
    FILE *file;
    const char *path;
    uint64_t file_bytes;
    bool has_failed;
    struct error failure;

    ZSTD_CCtx *zstd;
    struct buffer columns[FORMAT_COLUMNS];
    struct buffer record; // The body of the record being made.
    struct buffer paths;  // Gathered into one record, ahead of the first that may refer to them.
    uint32_t counts[RECORD_KINDS];
    struct arena arena;
};

static void write_bytes(struct profile_writer *writer, struct span bytes)
{
    if (writer->has_failed)
        return;
    if (fwrite(bytes.data, 1, bytes.size, writer->file) == bytes.size && !fflush(writer->file)) {
        writer->file_bytes += bytes.size;
        return;
    }
    writer->has_failed = true;
    error_set_errno(&writer->failure, "cannot write %s", writer->path);
}

static void move_to_records(struct profile_writer *writer, enum record_kind kind,
                            struct buffer *body)
{
    put_numbers(&writer->columns[COLUMN_RECORDS], kind, body->count);
    buffer_bytes(&writer->columns[COLUMN_RECORDS], body->items, body->count);
    body->count = 0;
}

static void settle_paths(struct profile_writer *writer)
{
    if (writer->paths.count)
        move_to_records(writer, RECORD_PATHS, &writer->paths);
}

static void write_part(struct profile_writer *writer)
{
    settle_paths(writer);
    if (!writer->columns[COLUMN_RECORDS].count)
        return;
    struct buffer part = {};
    if (!writer->has_failed &&
        !(writer->zstd && part_write(&part, writer->zstd, writer->columns))) {
        writer->has_failed = true;
        error_set(&writer->failure, "cannot write %s: one slice of it is too large", writer->path);
    }
    write_bytes(writer, buffer_view(&part));
    vec_free(&part);
    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        writer->columns[id].count = 0;
}

// Gives the record's number among those of its kind.
static uint32_t end_record(struct profile_writer *writer, enum record_kind kind)
{
    move_to_records(writer, kind, &writer->record);
    size_t buffered = 0;
    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        buffered += writer->columns[id].count;
    if (buffered >= FULL_PART_BYTES)
        write_part(writer);
    return ++writer->counts[kind];
}

static void put_text(struct buffer *out, const char *text)
{
    buffer_text(out, text ? text : "");
}

struct profile_writer *profile_writer_new(FILE *file, const char *path,
                                          const struct profile_run *run)
{
    struct profile_writer *writer = memory_zeroed(1, sizeof *writer);
    writer->file = file;
    writer->path = arena_text(&writer->arena, span_of_text(path));
    writer->zstd = ZSTD_createCCtx();

    struct buffer *out = &writer->record;
    buffer_bytes(out, FORMAT_MAGIC, FORMAT_MAGIC_BYTES);
    buffer_uint(out, FORMAT_VERSION, 4);
    write_bytes(writer, buffer_view(out));
    out->count = 0;

    put_text(out, run->command);
    put_text(out, run->instrumentation);
    put_numbers(out, run->started_unix_ns, run->cores, run->every_call);
    end_record(writer, RECORD_RUN);
    write_part(writer); // The file opens from now on.
    return writer;
}

uint32_t profile_write_module(struct profile_writer *writer, const struct profile_module *module)
{
    struct buffer *out = &writer->record;
    put_text(out, module->path);
    put_text(out, module->name);
    put_text(out, module->symbols);
    put_numbers(out, module->is_system, module->build_id.size);
    buffer_bytes(out, module->build_id.data, module->build_id.size);
    return end_record(writer, RECORD_MODULE);
}

uint32_t profile_write_function(struct profile_writer *writer,
                                const struct profile_function *function)
{
    put_numbers(&writer->record, function->module, function->address);
    put_text(&writer->record, function->symbol);
    return end_record(writer, RECORD_FUNCTION);
}

uint32_t profile_write_path(struct profile_writer *writer, const struct profile_path *path)
{
    struct buffer *out = &writer->paths;
    uint32_t number = ++writer->counts[RECORD_PATHS];
    put_numbers(out, path->kind | (path->calls_are_lower_bound ? PATH_LOWER_BOUND : 0),
                path->parent ? number - path->parent : 0);
    if (path->kind == PROFILE_PATH_CALL || path->kind == PROFILE_PATH_FOLD)
        buffer_uleb(out, path->function);
    if (path->kind == PROFILE_PATH_FOLD)
        buffer_uleb(out, number - path->target);
    if (path->kind == PROFILE_PATH_TASK)
        put_text(out, path->name);
    if (out->count >= FULL_PART_BYTES)
        write_part(writer);
    return number;
}

uint32_t profile_write_process(struct profile_writer *writer, const struct profile_process *process)
{
    put_numbers(&writer->record, process->pid, process->parent_pid);
    put_text(&writer->record, process->name);
    return end_record(writer, RECORD_PROCESS);
}

uint32_t profile_write_thread(struct profile_writer *writer, const struct profile_thread *thread)
{
    put_numbers(&writer->record, thread->process, thread->tid, thread->start_ns);
    put_text(&writer->record, thread->name);
    return end_record(writer, RECORD_THREAD);
}

uint32_t profile_write_object(struct profile_writer *writer, const struct profile_object *object)
{
    put_numbers(&writer->record, object->process, object->idle, object->address);
    put_text(&writer->record, object->kind);
    put_text(&writer->record, object->name);
    put_text(&writer->record, object->symbol);
    return end_record(writer, RECORD_OBJECT);
}

uint32_t profile_write_label(struct profile_writer *writer, const char *name)
{
    put_text(&writer->record, name);
    return end_record(writer, RECORD_LABEL);
}

void profile_write_thread_name(struct profile_writer *writer, uint32_t thread, const char *name)
{
    buffer_uleb(&writer->record, thread);
    put_text(&writer->record, name);
    end_record(writer, RECORD_THREAD_NAME);
}

void profile_write_object_name(struct profile_writer *writer, uint32_t object, const char *name)
{
    buffer_uleb(&writer->record, object);
    put_text(&writer->record, name);
    end_record(writer, RECORD_OBJECT_NAME);
}

void profile_write_coverage(struct profile_writer *writer, const struct profile_coverage *coverage)
{
    struct buffer *out = &writer->record;
    put_numbers(out, coverage->module, coverage->functions, coverage->instrumented,
                coverage->unseen_returns, coverage->left_out.count);
    vec_each (left_out, &coverage->left_out) {
        buffer_uleb(out, left_out->address);
        put_text(out, left_out->symbol);
        put_text(out, left_out->reason);
    }
    end_record(writer, RECORD_COVERAGE);
}

void profile_write_slice(struct profile_writer *writer, const struct profile_slice *slice)
{
    settle_paths(writer);
    slice_encode(writer->columns, &writer->record, slice);
    end_record(writer, RECORD_SLICE);
}

void profile_write_late_waker(struct profile_writer *writer, const struct profile_late_waker *waker)
{
    settle_paths(writer);
    put_numbers(&writer->record, waker->ticket, waker->waker_path, waker->waker_thread);
    end_record(writer, RECORD_LATE_WAKER);
}

void profile_write_note(struct profile_writer *writer, const char *note)
{
    put_text(&writer->record, note);
    end_record(writer, RECORD_NOTE);
}

void profile_write_end(struct profile_writer *writer, const struct profile_end *end)
{
    settle_paths(writer);
    put_numbers(&writer->record, end->end_ns, (uint32_t)end->exit_status, end->interrupted.count);
    vec_each (state, &end->interrupted)
        put_numbers(&writer->record, state->thread, state->path, state->object,
                    state->holder_thread, state->waited_ns);
    end_record(writer, RECORD_END);
}

bool profile_writer_flush(struct profile_writer *writer, struct error *err)
{
    write_part(writer);
    if (writer->has_failed)
        *err = writer->failure;
    return !writer->has_failed;
}

uint64_t profile_writer_file_bytes(const struct profile_writer *writer)
{
    return writer->file_bytes;
}

bool profile_writer_close(struct profile_writer *writer, struct error *err)
{
    bool written = profile_writer_flush(writer, err);
    if (fclose(writer->file) != 0 && written)
        written = error_set_errno(err, "cannot write %s", writer->path);
    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        vec_free(&writer->columns[id]);
    vec_free(&writer->record);
    vec_free(&writer->paths);
    ZSTD_freeCCtx(writer->zstd);
    arena_free(&writer->arena);
    free(writer);
    return written;
}
