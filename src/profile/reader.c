#include "base/units.h"
#include "os/file.h"
#include "profile/storage.h"

static bool read_header(struct cursor *in, const char *path, struct error *err)
{
    if (!cursor_left(in))
        return error_set(err,
                         "%s is empty, so it is not a weft recording; make one with "
                         "`weft record -- PROGRAM`",
                         path);
    if (!span_equal(cursor_take(in, FORMAT_MAGIC_BYTES), span_of_text(FORMAT_MAGIC)))
        return error_set(err, "%s is not a weft recording; make one with `weft record -- PROGRAM`",
                         path);
    uint32_t version = cursor_u32(in);
    if (version > FORMAT_VERSION)
        return error_set(err,
                         "%s is a recording of format version %u, and this weft reads up to "
                         "version %d; open it with a newer weft",
                         path, (unsigned)version, FORMAT_VERSION);
    return true;
}

static struct profile *blank_profile(const char *path, size_t file_bytes)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);
    profile->storage = memory_zeroed(1, sizeof *profile->storage);
    profile->path = arena_text(&profile->storage->arena, span_of_text(path));
    profile->file_bytes = file_bytes;
    vec_push(&profile->modules, {.path = "", .name = "", .symbols = ""});
    vec_push(&profile->coverage, {});
    vec_push(&profile->functions, {.symbol = ""});
    vec_push(&profile->paths, {});
    vec_push(&profile->processes, {.name = ""});
    vec_push(&profile->threads, {.name = ""});
    vec_push(&profile->objects, {.kind = "", .name = "", .symbol = ""});
    vec_push(&profile->labels, "");
    return profile;
}

static enum part_state read_part(struct profile *profile, struct cursor *in, ZSTD_DCtx *zstd)
{
    struct part part;
    enum part_state state = part_read(in, &part);
    if (state != PART_WHOLE)
        return state;
    const struct stored_column *records = &part.columns[COLUMN_RECORDS];
    uint8_t *plain = arena_alloc(&profile->storage->arena, records->plain_size, 1);
    if (!zstd || !part_inflate(zstd, records, plain))
        return PART_DAMAGED;
    vec_push(&profile->storage->parts, part);
    enum records_state read = records_read(profile, (struct span){plain, records->plain_size});
    return read == RECORDS_READ       ? PART_WHOLE
           : read == RECORDS_TOO_MANY ? PART_ABSURD
                                      : PART_DAMAGED;
}

static bool read_parts(struct profile *profile, struct cursor *in, struct error *err)
{
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    enum part_state state = PART_WHOLE;
    size_t offset = in->offset;
    while (cursor_left(in) && (state = read_part(profile, in, zstd)) == PART_WHOLE)
        offset = in->offset;
    ZSTD_freeDCtx(zstd);

    const char *fault = state == PART_DAMAGED ? "damaged" : "cut short";
    if (state == PART_ABSURD)
        return error_set(err,
                         "%s is damaged: the part at byte %zu claims a size past the format's "
                         "limits; record again",
                         profile->path, offset);
    if (!profile->run.command)
        return error_set(err,
                         "%s is %s before its first part ends, so nothing can be read; "
                         "copy it or record again",
                         profile->path, fault);
    if (state != PART_WHOLE)
        profile->damage = arena_printf(
            &profile->storage->arena,
            "The recording is %s at byte %s. It was read up to there, which is %s into the run.",
            fault, format_count(offset).text, format_duration(profile->end.end_ns).text);
    return true;
}

struct profile *profile_parse(struct span bytes, const char *path, struct error *err)
{
    struct cursor in = cursor_at(bytes, 0);
    if (!read_header(&in, path, err))
        return nullptr;
    struct profile *profile = blank_profile(path, bytes.size);
    if (read_parts(profile, &in, err))
        return profile;
    profile_close(profile);
    return nullptr;
}

struct profile *profile_open(const char *path, struct error *err)
{
    struct span bytes;
    if (!os_map_file(path, &bytes, err))
        return nullptr;
    struct profile *profile = profile_parse(bytes, path, err);
    if (profile)
        profile->storage->mapping = bytes;
    else
        os_unmap_file(bytes);
    return profile;
}

// The run has the first part to itself.
bool profile_read_run(struct arena *owner, const char *path, struct profile_run *run,
                      struct error *err)
{
    struct span bytes;
    if (!os_map_file(path, &bytes, err))
        return false;
    struct cursor in = cursor_at(bytes, FORMAT_MAGIC_BYTES + sizeof(uint32_t));
    size_t size = part_read(&in, &(struct part){}) == PART_WHOLE ? in.offset : bytes.size;
    struct profile *profile = profile_parse((struct span){bytes.data, size}, path, err);
    bool is_read = profile;
    if (is_read) {
        *run = profile->run;
        run->command = arena_text(owner, span_of_text(run->command));
        run->instrumentation = arena_text(owner, span_of_text(run->instrumentation));
    }
    profile_close(profile);
    os_unmap_file(bytes);
    return is_read;
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    vec_each (coverage, &profile->coverage)
        vec_free(&coverage->left_out);
    vec_free(&profile->modules);
    vec_free(&profile->coverage);
    vec_free(&profile->functions);
    vec_free(&profile->paths);
    vec_free(&profile->processes);
    vec_free(&profile->threads);
    vec_free(&profile->objects);
    vec_free(&profile->labels);
    vec_free(&profile->slices);
    vec_free(&profile->notes);
    vec_free(&profile->end.interrupted);

    struct profile_storage *storage = profile->storage;
    os_unmap_file(storage->mapping);
    vec_free(&storage->parts);
    vec_free(&storage->places);
    vec_free(&storage->late_wakers);
    table_free(&storage->late_waker_by_ticket);
    arena_free(&storage->arena);
    free(storage);
    free(profile);
}
