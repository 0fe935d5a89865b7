#include "server/recording.h"

#include "base/text.h"
#include "control/client.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/thread.h"

#include <inttypes.h>

enum {
    KEPT_QUERIES = 3,
    // Following a live recording takes at most one part in this many of a core from the program.
    FOLLOWING_THRIFT = 10,
};

struct kept_query {
    struct selection selection;
    struct query *query;
};

struct served_recording {
    const char *path, *symbols_folder;
    struct arena texts;
    struct os_mutex *mutex; // Guards all below.
    struct analysis *analysis;
    struct folder_entry file;                 // As it was just before it was opened.
    struct kept_query *queries[KEPT_QUERIES]; // The latest first.
    uint64_t opened_ns, work_ns;              // When it was opened, and the time spent on it since.
};

static void kept_query_free(struct kept_query *kept)
{
    if (!kept)
        return;
    if (kept->query)
        query_free(kept->query);
    selection_free(&kept->selection);

    free(kept);
}

static void close_analysis(struct served_recording *recording)
{
    for (size_t i = 0; i < KEPT_QUERIES; i++) {
        kept_query_free(recording->queries[i]);
        recording->queries[i] = nullptr;
    }
    if (recording->analysis)
        analysis_close(recording->analysis);
}

// On failure the old analysis stays.
static bool open_if_changed(struct served_recording *recording, struct error *err)
{
    struct folder_entry file = {};
    if (os_describe_path(recording->path, &file) && recording->analysis &&
        file.bytes == recording->file.bytes &&
        file.modified_unix_ns == recording->file.modified_unix_ns)
        return true;
    uint64_t start_ns = os_monotonic_ns();
    struct analysis *analysis = analysis_open(recording->path, recording->symbols_folder, err);
    if (!analysis)
        return false;
    close_analysis(recording);
    recording->analysis = analysis;
    recording->file = file;
    recording->opened_ns = os_monotonic_ns();
    recording->work_ns = recording->opened_ns - start_ns;
    return true;
}

struct served_recording *served_recording_open(const char *path, const char *symbols_folder,
                                               struct error *err)
{
    struct served_recording *recording = memory_zeroed(1, sizeof *recording);
    *recording =
        (struct served_recording){.symbols_folder = symbols_folder, .mutex = os_mutex_new()};
    recording->path = arena_text(&recording->texts, span_of_text(path));
    if (open_if_changed(recording, err))
        return recording;
    served_recording_close(recording);
    return nullptr;
}

void served_recording_close(struct served_recording *recording)
{
    close_analysis(recording);
    os_mutex_free(recording->mutex);
    arena_free(&recording->texts);
    free(recording);
}

void served_recording_refresh(struct served_recording *recording)
{
    struct error ignored; // A file that is gone can still be shown as it was.
    os_mutex_lock(recording->mutex);
    open_if_changed(recording, &ignored);
    os_mutex_unlock(recording->mutex);
}

static struct kept_query *read_selection(const struct question *question, struct error *err)
{
    struct kept_query *kept = memory_zeroed(1, sizeof *kept);
    for (size_t i = 0; i < question->parameter_count; i++) {
        const struct parameter *given = &question->parameters[i];
        if (!selection_has_option(given->name))
            continue;
        if (!selection_set(&kept->selection, given->name, given->value, err)) {
            kept_query_free(kept);
            return nullptr;
        }
    }
    return kept;
}

static const char *key_of(const struct kept_query *kept)
{
    return kept->selection.given ? kept->selection.given : "";
}

static struct query *query_for(struct served_recording *recording, const struct question *question,
                               struct error *err)
{
    struct kept_query **queries = recording->queries;
    if (queries[0] && !question_needs_selection(question))
        return queries[0]->query;
    struct kept_query *wanted = read_selection(question, err);
    if (!wanted)
        return nullptr;
    for (size_t i = 0; i < KEPT_QUERIES; i++) {
        bool is_same = queries[i] && strcmp(key_of(queries[i]), key_of(wanted)) == 0;
        if (!is_same && i < KEPT_QUERIES - 1)
            continue;
        kept_query_free(is_same ? wanted : queries[i]);
        wanted = is_same ? queries[i] : wanted;
        for (; i > 0; i--)
            queries[i] = queries[i - 1];
        break;
    }
    if (!wanted->query)
        wanted->query = query_new(recording->analysis, &wanted->selection);
    queries[0] = wanted;
    return wanted->query;
}

bool served_recording_answer(struct served_recording *recording, const struct question *question,
                             struct buffer *out, struct error *err)
{
    os_mutex_lock(recording->mutex);
    uint64_t start_ns = os_monotonic_ns();
    struct query *query = query_for(recording, question, err);
    bool is_answered = query && answer_question(query, question, out, err);
    recording->work_ns += os_monotonic_ns() - start_ns;
    os_mutex_unlock(recording->mutex);
    return is_answered;
}

static uint32_t last_snapshot(const struct profile *profile)
{
    return profile->slices.count ? profile->slices.items[profile->slices.count - 1].snapshot : 0;
}

bool served_recording_control(struct served_recording *recording, enum control_command command,
                              struct buffer *out, struct error *err)
{
    struct arena scratch = {};
    struct control_reply reply = {};
    bool is_live = control_send(&scratch, recording->path, command, &reply, err);
    arena_free(&scratch);
    if (!is_live && command != CONTROL_IDENTIFY)
        return false;

    os_mutex_lock(recording->mutex);
    uint64_t age_ns = os_monotonic_ns() - recording->opened_ns;
    bool is_due = age_ns > max_u64(NS_PER_S, recording->work_ns * FOLLOWING_THRIFT);
    if (is_due || command != CONTROL_IDENTIFY || !reply.is_capturing ||
        reply.snapshot != last_snapshot(analysis_profile(recording->analysis)))
        open_if_changed(recording, err);
    buffer_printf(out, "{\"file_bytes\":%" PRIu64 ",\"live\":%s,\"capturing\":%s}",
                  analysis_profile(recording->analysis)->file_bytes, is_live ? "true" : "false",
                  reply.is_capturing ? "true" : "false");
    os_mutex_unlock(recording->mutex);
    return true;
}
