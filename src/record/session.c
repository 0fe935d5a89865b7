#include "record/session.h"

#include "base/text.h"
#include "control/server.h"
#include "os/clock.h"
#include "record/adapting/adapters.h"
#include "record/collecting/collector.h"
#include "record/output.h"
#include "record/patching/patcher.h"
#include "record/ticker.h"

const char *pattern_option(enum pattern_use use)
{
    static const char *const names[PATTERN_USES] = {"only", "skip", "module", "during"};
    return names[use];
}

// Whoever waits for the lock holds the turnstile, so a busy collector cannot take the lock back at
// once and starve control requests.
void session_lock(struct session *session)
{
    os_mutex_lock(session->turnstile);
    os_mutex_lock(session->lock);
    os_mutex_unlock(session->turnstile);
}

void session_unlock(struct session *session)
{
    os_mutex_unlock(session->lock);
}

void session_note(struct session *session, const char *format, ...)
{
    enum { MAX_NOTES = 200 };
    struct arena scratch = {};
    va_list args;
    va_start(args, format);
    const char *note = arena_vprintf(&scratch, format, args);
    va_end(args);
    size_t known = session->notes.keys.count;
    if (known < MAX_NOTES && interner_add(&session->notes, span_of_text(note)) > known)
        profile_write_note(session->writer, note);
    arena_free(&scratch);
}

void session_note_unrecorded(struct session *session, const char *reason)
{
    session_lock(session);
    session_note(session, "A child process ran unrecorded: %s.", reason);
    session_unlock(session);
}

void session_tell_of_daemon(struct session *session, uint64_t program_ended_ns)
{
    enum { DAEMON_AFTER_MS = 200 };
    if (session->has_told_of_daemon ||
        os_monotonic_ns() - program_ended_ns <= DAEMON_AFTER_MS * NS_PER_MS)
        return;
    fputs("weft: the program has ended, but a daemon that it started lives on. Recording goes on "
          "until that ends; Ctrl-C ends the recording and leaves the daemon running.\n",
          stderr);
    session->has_told_of_daemon = true;
}

void session_release_thread(struct live_thread *thread)
{
    live_store(&thread->request.is_pending, 0);
    host_ring(&thread->request.is_pending);
}

void session_answer_requests(struct session *session, session_answerer *answer, void *context)
{
    uint64_t *requesting = session->shared->threads_requesting;
    for (uint32_t i = 0; (i = live_next_bit(requesting, i)) < LIVE_MAX_THREADS; i++) {
        live_and(&requesting[i / 64], ~(UINT64_C(1) << i % 64));
        struct live_thread *thread = host_memory_thread(session->memory, i);
        if (thread && live_load(&thread->request.is_pending) && answer(context, i, thread))
            session_release_thread(thread);
    }
}

static void append_word(struct buffer *words, const char *word)
{
    if (words->count)
        text_append(words, " ");
    text_append_shell_word(words, word);
}

static bool start_writing(struct session *session, struct error *err)
{
    const struct record_options *options = session->options;
    struct buffer command = {}, instrumentation = {};
    for (char **word = options->command; *word; word++)
        append_word(&command, *word);
    vec_each (pattern, &options->patterns) {
        buffer_printf(&instrumentation, "%s--%s", instrumentation.count ? " " : "",
                      pattern_option(pattern->use));
        append_word(&instrumentation, pattern->text);
    }
    if (options->keeps_managed_calls)
        append_word(&instrumentation, "--no-inline");
    struct profile_run run = {
        .command = text_of(&command),
        .instrumentation = text_of(&instrumentation),
        .started_unix_ns = os_unix_time_ns(),
        .cores = (uint32_t)os_worker_count(),
        .every_call = options->records_every_call,
    };
    session->writer = profile_writer_new(session->output->file, session->output->path, &run);
    vec_free(&command);
    vec_free(&instrumentation);
    return profile_writer_flush(session->writer, err);
}

bool session_begin(struct session *session, struct error *err)
{
    struct error control_error;
    if (session->output->draft &&
        !(session->control = control_server_open(session->output->draft, &control_error)))
        session_note(session, "`weft ctl` could not reach this run: %s.", control_error.message);
    if (!output_commit(session->output, err))
        return false;
    session->collector = collector_start(session);
    session->ticker = ticker_start(session);
    if (!session->collector || !session->ticker)
        return error_set(err, "cannot start a thread; raise the limit on processes (ulimit -u)");
    if (session->control)
        control_server_serve(session->control, collector_obey, session->collector);
    return true;
}

static void finish(struct session *session, int exit_status)
{
    if (session->control)
        control_server_close(session->control);
    if (session->ticker)
        ticker_stop(session->ticker);
    if (!session->collector)
        return;
    session_lock(session);
    patcher_report_patterns(session->patcher);
    adapters_finish(session->adapters);
    session_unlock(session);
    collector_finish(session->collector, exit_status);
}

static bool run(struct session *session, struct record_result *result, struct error *err)
{
    session->shared = host_memory_shared(session->memory);
    session->shared->records_every_call = session->options->records_every_call;
    session->identity = hash_bytes(
        (struct span){(const uint8_t *)&(uint64_t[]){os_unix_time_ns(), live_cycles()}, 16});
    session->lock = os_mutex_new();
    session->turnstile = os_mutex_new();
    session->patcher = patcher_new(session);
    session->adapters = adapters_new(session, patcher_chooser(session->patcher));
    bool has_run = host_run(session, &result->exit_status, err);
    finish(session, result->exit_status);
    if (has_run)
        result->path = strdup(session->output->path);
    adapters_free(session->adapters);
    patcher_free(session->patcher);
    os_mutex_free(session->lock);
    os_mutex_free(session->turnstile);
    return has_run;
}

bool record_program(const struct record_options *options, struct record_result *result,
                    struct error *err)
{
    struct session session = {.options = options};
    *result = (struct record_result){.exit_status = RECORD_FAILED};
    if (!(session.memory = host_memory_new(err)))
        return false;
    session.output = output_open(options->output, options->command[0], err);
    bool is_recorded = session.output && start_writing(&session, err) && run(&session, result, err);
    host_memory_free(session.memory);
    struct error write_error;
    if (session.writer && !profile_writer_close(session.writer, &write_error) && is_recorded) {
        is_recorded =
            error_set(err,
                      "%s. The program ran to its end with status %d, and the recording "
                      "opens as far as it got; make room, or choose another place with -o FILE",
                      write_error.message, result->exit_status);
        result->exit_status = RECORD_FAILED;
    }
    if (session.output)
        output_free(session.output);
    interner_free(&session.notes);
    return is_recorded;
}
