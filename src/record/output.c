#include "record/output.h"

#include "control/client.h"
#include "os/channel.h"
#include "os/file.h"
#include "os/folder.h"
#include "symbols/query.h"

#include <errno.h>
#include <time.h>

// Creates STEM SUFFIX, or else STEM-2 SUFFIX and so on.
static void create_new(struct output *output, const char *stem, const char *suffix)
{
    for (unsigned attempt = 1; !output->file && (attempt == 1 || errno == EEXIST); attempt++) {
        output->draft = attempt == 1
                            ? arena_printf(&output->arena, "%s%s", stem, suffix)
                            : arena_printf(&output->arena, "%s-%u%s", stem, attempt, suffix);
        output->file = os_create_file(output->draft, true);
    }
    if (!output->file)
        output->draft = nullptr;
}

static void open_named_after(struct output *output, const char *program)
{
    char moment[32];
    time_t now = time(nullptr);
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime(&now));
    const char *stem = arena_printf(&output->arena, "%.200s-%s", path_last_part(program), moment);
    create_new(output, stem, ".weft");
    output->path = output->final = output->file ? output->draft : "a recording in this folder";
}

static void open_given(struct output *output, const char *path)
{
    const char *existing = os_resolve_path(&output->arena, path);
    output->path = path;
    output->final = existing ? existing : path;
    struct folder_entry entry;
    if (os_describe_path(path, &entry) && !os_channel_name_for_file(&output->arena, path))
        output->file = os_create_file(path, false);
    else
        create_new(output, output->final, ".part");
}

struct output *output_open(const char *path, const char *program, struct error *err)
{
    if (path && control_is_live(path)) {
        error_set(err, "%s is still being recorded; choose another file with -o", path);
        return nullptr;
    }
    struct output *output = memory_zeroed(1, sizeof *output);
    if (path)
        open_given(output, path);
    else
        open_named_after(output, program);
    if (output->file)
        return output;
    error_set(err, "cannot write %s: %s; choose another place with -o FILE", output->path,
              strerror(errno));
    output_free(output);
    return nullptr;
}

bool output_commit(struct output *output, struct error *err)
{
    if (output->draft && output->draft != output->final &&
        !os_move_file(output->draft, output->final, err))
        return false;
    const char *absolute = os_resolve_path(&output->arena, output->final);
    output->final = absolute ? absolute : output->final;
    output->draft = nullptr;
    return true;
}

void output_free(struct output *output)
{
    if (output->draft)
        remove(output->draft);
    arena_free(&output->arena);
    free(output);
}
