// One run of the recorder: what its threads share. The launching thread patches code, the ticker
// only ticks, and the collector and the control clients turn counters into the recording.
#pragma once

#include "base/table.h"
#include "os/thread.h"
#include "profile/writer.h"
#include "record/host.h"
#include "record/record.h"

struct session {
    const struct record_options *options;
    struct host_memory *memory;
    struct live_shared *shared;
    uint64_t identity; // Random. See struct live_boot.
    struct patcher *patcher;
    struct adapters *adapters;
    uint32_t program_pid;
    bool has_told_of_daemon;

    // Held to use anything below, and by the launching thread to change what the patcher shares.
    struct os_mutex *lock, *turnstile;
    struct profile_writer *writer;
    struct output *output;
    struct collector *collector; // Null until the program has started.
    struct ticker *ticker;
    struct control_server *control;
    struct interner notes;
};

void session_lock(struct session *session);
void session_unlock(struct session *session);

// The program is about to run: time starts, and the recording takes its name.
bool session_begin(struct session *session, struct error *err);

// Gives each waiting request to `answer`. If that returns false, it releases the thread later.
typedef bool session_answerer(void *context, uint32_t thread_index, struct live_thread *thread);
void session_answer_requests(struct session *session, session_answerer *answer, void *context);
void session_release_thread(struct live_thread *thread);

void session_note_unrecorded(struct session *session, const char *reason);

// Processes live on after the program. Says so once, when that has gone on for a while.
void session_tell_of_daemon(struct session *session, uint64_t program_ended_ns);

// Adds a sentence to the recording, once. The caller holds the lock.
void session_note(struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);
