// What a recording holds. The writer takes these records as the run goes, and the reader gives
// them back. Each table is numbered from 1 in order of writing, and 0 means "none". A record only
// refers to records written before it. Times are nanoseconds since launch.
#pragma once

#include "base/vec.h"

struct profile_run {
    const char *command;         // As typed, quoted for a shell.
    const char *instrumentation; // The options that chose functions; equal in comparable runs.
    uint64_t started_unix_ns;
    uint32_t cores;
    bool every_call;
};

struct profile_module {
    const char *path;
    const char *name;     // The path's last part.
    struct span build_id; // May be empty.
    const char *symbols;  // Where names came from, in words.
    bool is_system;       // Only the functions that the project imports were chosen.
};

struct profile_left_out {
    uint64_t address;
    const char *symbol; // Mangled; "" when there is none.
    const char *reason;
};

// A later record for the same module replaces the earlier one.
struct profile_coverage {
    uint32_t module;
    uint32_t functions, instrumented;
    uint32_t unseen_returns; // Tail jumps at which a frame ends, since the return cannot be seen.
    VEC(struct profile_left_out) left_out;
};

struct profile_function {
    uint32_t module;
    uint64_t address;   // As linked, which is how `weft symbolize` takes it.
    const char *symbol; // Mangled; "" when there is none.
};

enum profile_path_kind {
    // A call of `function` from `parent`. With no parent, it is the outermost frame of a thread.
    PROFILE_PATH_CALL,
    // A call of `function` from `parent` that was folded into `target`, which is `parent` or one
    // of its ancestors. It has calls, but neither time nor children: those are the target's.
    PROFILE_PATH_FOLD,
    // The kinds below are markers. They stand above all calls, and trees do not show them as
    // frames. Time charged to a marker, or to path 0, was spent outside any instrumented function.
    // What is below ran on a fiber, whose entry is the outermost call. Has no parent.
    PROFILE_PATH_FIBER,
    // What is below, from the outermost frame on, ran inside the task `name`. The parent is none,
    // the fiber marker, or the enclosing task.
    PROFILE_PATH_TASK,
    // Holds what has no path, past the budget. Time is on its children. Calls are on its
    // grandchildren (caller, then callee), or on its children when there was no caller.
    PROFILE_PATH_UNPLACED,
};

struct profile_path {
    enum profile_path_kind kind;
    uint32_t parent, function, target;
    const char *name;
    bool calls_are_lower_bound; // Made past the budget: other calls on it may be unplaced.
};

// An exec starts a new process record with the same pid.
struct profile_process {
    uint32_t pid, parent_pid;
    const char *name;
};

struct profile_thread {
    uint32_t process, tid;
    const char *name; // The last name given wins.
    uint64_t start_ns;
};

// Something that is waited on.
struct profile_object {
    uint32_t process;
    const char *kind;   // "mutex", "condition", "sleep", "read" and so on.
    bool idle;          // Waiting for work or time, as opposed to contention.
    uint64_t address;   // 0 for kinds that have none.
    const char *name;   // Given by the program, or a description such as a file's; may be "".
    const char *symbol; // The mangled data symbol that holds it, then any "+0xOFFSET"; may be "".
};

struct profile_cost {
    uint32_t path;
    uint64_t calls;
    uint64_t self_ns; // Includes wait_ns.
    uint64_t wait_ns;
    uint64_t min_ns, max_ns; // Of the calls that were timed and ended here; 0 when none was.
    bool estimated;          // self_ns was shared out by sampling.
};

// Time during which a function was on the stack but missing from the path that was charged, which
// happens only past the budget. It is an estimate, and adds to the function's total.
struct profile_hidden_cost {
    uint32_t function;
    uint64_t total_ns, wait_ns;
};

struct profile_wait_cost {
    uint32_t object, waiter_path;
    uint32_t waker_path, waker_thread; // waker_thread is 0 when the waker is not known.
    uint64_t begun;                    // Waits that began in this slice.
    uint64_t carried;                  // Waits that were open at its start.
    uint64_t wait_ns;                  // Clipped to the slice.
    uint32_t ticket; // Not 0: one wait, still open at the slice's end. See profile_late_waker.
    bool parked;     // A fiber waited, while its thread did other things.
};

// Names the waker of the waits that hold this ticket. It may come long after their snapshot.
struct profile_late_waker {
    uint32_t ticket, waker_path, waker_thread;
};

struct profile_fiber_cost {
    uint32_t entry_function; // 0 for fibers that never ran an instrumented function.
    uint32_t resumer_path;   // The stack that switched to them.
    uint64_t begun, switches, suspended_ns;
};

enum profile_span_kind {
    PROFILE_SPAN_CALL,  // subject: the path. `depth` counts frames, from 0.
    PROFILE_SPAN_WAIT,  // subject: the object. With a waker, it is also a hand-over.
    PROFILE_SPAN_FIBER, // subject: the entry function. The fiber was on this thread.
    PROFILE_SPAN_TASK,  // subject: a label. `run_ns` leaves out waits and suspension.
    PROFILE_SPAN_FRAME, // subject: a label. Likewise.
};

// The `depth` of a wait in which a fiber was parked, and its thread went on.
enum { PROFILE_WAIT_PARKED = 1 };

// A stretch of the timeline, kept in the slice in which it ended, so it may start before that
// slice. What is open when capture stops ends there. Calls and waits are kept when they take about
// a millisecond, or all of them with --every-call. Tasks and frames are kept as far as a budget
// allows, the slowest first; their statistics are in profile_label_cost.
struct profile_span {
    enum profile_span_kind kind;
    uint32_t subject;
    uint32_t fiber; // 0 on the thread's own stack; otherwise unique in the recording.
    uint32_t depth;
    uint32_t waker_thread;
    uint64_t start_ns, end_ns, run_ns;
};

struct profile_duration_count {
    uint64_t duration_ns; // Rounded to within 1%.
    uint64_t count;
};

// All the tasks or frames of one name that ended in a slice.
struct profile_label_cost {
    enum profile_span_kind kind;
    uint32_t label;
    uint64_t total_ns, run_ns, max_ns;
    VEC(struct profile_duration_count) durations;
};

// What one thread did in one slice. Its self times add up to its time in the slice.
struct profile_activity {
    uint32_t thread;
    uint64_t cpu_ns;
    uint64_t calls, self_ns, wait_ns; // The sums of the costs. Only the reader fills them in.
    VEC(struct profile_cost) costs;   // In rising order of path, each path once.
    VEC(struct profile_hidden_cost) hidden;
    VEC(struct profile_wait_cost) waits;
    VEC(struct profile_fiber_cost) fibers;
    VEC(struct profile_label_cost) labels;
    VEC(struct profile_span) spans;
};

// The difference between two cuts. Slices come in order of time, and only while capturing.
struct profile_slice {
    uint32_t snapshot; // From 1.
    uint64_t start_ns, end_ns;
    // Not 0: this is no part of the sequence of slices, but the own tree of one of the slowest
    // frames with this label, and repeats what the slices hold.
    uint32_t frame_label;
    VEC(struct profile_activity) activities;
    VEC(uint64_t) concurrency_ns; // Index n: the time during which n threads were not waiting.
};

// Where a thread stood when the recording was interrupted, or stands now for `weft ctl status`.
struct profile_thread_state {
    uint32_t thread, path;
    uint32_t object, holder_thread; // 0 when it does not wait; 0 when the holder is not known.
    uint64_t waited_ns;
};

// The last record of a recording that was not cut short.
struct profile_end {
    uint64_t end_ns;
    int32_t exit_status;
    VEC(struct profile_thread_state) interrupted; // Empty unless a signal ended the run.
};
