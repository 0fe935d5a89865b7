// What the parts of the collector share, under the session's lock.
#pragma once

#include "record/collecting/catalog.h"
#include "record/collecting/sheet.h"
#include "record/collecting/timebase.h"

struct tracked_process {
    uint32_t serial, pid, parent_pid, image;
    uint32_t number; // In the recording; 0 until it is needed there.
    char name[32];
    struct host_process *host; // Null when it cannot be inspected.
    uint64_t end_stamp;        // 0 while it runs.
    bool is_gone;
    uint32_t thread_count;
};

// Kept for the whole run, since a thread may be named as a waker long after it has ended.
struct known_thread {
    struct tracked_process *process;
    uint32_t tid;
    uint32_t number;
    uint64_t start_ns;
    char name[32];
    bool has_given_name;
    bool is_waiting, is_blocked; // It may be waiting in a call that turns out not to block.
    bool is_counted;             // Among the threads that exist, for concurrency.
    bool has_ended;
};

// One struct live_thread, and whoever has it at present.
struct seat {
    struct live_thread *live;
    uint32_t serial; // 0 while it is free.
    uint64_t charged_until;
    uint64_t cpu_ns;
    bool may_have_run;      // Since its CPU time was read.
    uint32_t scanned_state; // One more than the epoch_and_bank under which it was last found idle.
    struct live_position position;  // At the last cut.
    unsigned closed_bank;           // Likewise.
    uint32_t seen_path, seen_state; // Read from its frames; the path is the recording's.
    uint64_t seen_stamp;
    VEC(uint64_t) slot_calls[2]; // As last read, in the order of used_slots.
};

enum { EVENT_THREAD_BEGIN = LIVE_EVENT_KINDS, EVENT_THREAD_END };

struct pending_event {
    uint64_t stamp;
    uint32_t serial;
    struct live_event event;
};

enum { MAX_FRAME_NAMES = 8, KEPT_FRAMES = 3 };

struct frame_trees {
    uint32_t live_label;
    bool is_open;
    struct sheet open;
    struct sheet slowest[KEPT_FRAMES];
    uint64_t lengths[KEPT_FRAMES]; // 0 for an empty place.
};

struct collector {
    struct session *session;
    struct live_clock *clock;
    struct os_thread *thread;
    bool is_stopping;
    bool keeps_seats; // Of ended threads, until where they stood has been described.
    struct timebase timebase;
    struct catalog catalog;
    uint32_t epoch; // The one that is being counted.

    VEC(struct seat) seats;
    VEC(struct known_thread) threads;
    struct table threads_by_serial, processes_by_serial;
    VEC(struct tracked_process *) processes;
    VEC(struct tracked_process *) running_processes;
    VEC(struct pending_event) events;
    struct shares *shares;
    struct waits *waits;
    struct tasks *tasks;

    bool is_capturing, has_program_started;
    uint32_t snapshot;
    uint64_t snapshot_start_stamp, snapshot_start_ns;
    uint64_t slice_width_ns, flushed_ns;
    uint64_t start_due_ns, stop_due_ns; // 0 for never.
    bool has_captured_time, is_damaged;
    struct sheet slice;
    VEC(struct frame_trees *) frames;
    VEC(struct sheet *) targets; // Those that what is collected now belongs in. None in a pause.
    struct profile_end end;
};

// collector.c: shared memory holds what no runtime would have written.
void collector_note_damage(struct collector *collector);

// threads.c
struct known_thread *thread_with_serial(const struct collector *collector,
                                        uint32_t serial); // Or null.
uint32_t thread_number(struct collector *collector, struct known_thread *thread);
uint32_t process_number(struct collector *collector, struct tracked_process *process);
void thread_rename(struct collector *collector, struct known_thread *thread, const char *name);
void threads_discover(struct collector *collector);
void process_mark_ending(const struct collector *collector, struct tracked_process *process);
void process_mark_gone(const struct collector *collector, struct tracked_process *process);
void threads_notice_deaths(struct collector *collector);
void threads_read_cpu(struct collector *collector, struct seat *seat);
void threads_vacate(struct collector *collector, struct seat *seat, uint64_t end_stamp);
void threads_free(struct collector *collector);

// harvest.c
void harvest_bank(struct collector *collector, struct seat *seat, unsigned bank, bool is_whole);
void harvest_slots(struct collector *collector, struct seat *seat, unsigned bank);
void harvest_tail(struct collector *collector, struct seat *seat, uint64_t until);
void harvest_open_calls(struct collector *collector, const struct seat *seat);
void harvest_look_at_frames(struct collector *collector, struct seat *seat);
uint32_t harvest_present_path(struct collector *collector, const struct seat *seat);

// A span between two stamps, clipped to the snapshot and the last cut.
struct profile_span span_between(const struct collector *collector, enum profile_span_kind kind,
                                 uint64_t start, uint64_t end);

// cuts.c
void cuts_collect_pending(struct collector *collector);
void cuts_make(struct collector *collector, enum live_cut_reason reason, bool ends_slice);
void cuts_retire_ended_threads(struct collector *collector);

// snapshots.c
void snapshots_begin(struct collector *collector);
void snapshots_apply_cut(struct collector *collector, const struct live_cut *cut, bool ends_slice);
void snapshots_flush(struct collector *collector);
void snapshots_free(struct collector *collector);
