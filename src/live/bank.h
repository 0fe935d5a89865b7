// What one thread has counted. It has two banks and changes over at each cut, so that the recorder
// reads one while the thread writes the other.
#pragma once

#include "live/paths.h"

// Hooks find the slot of a call at row + live_callee_slot(function) + probe. Rows are multiples of
// LIVE_ROW_SLOTS and probes are smaller, so a slot that holds the function is the right one.
struct live_slot {
    uint32_t function;
    uint32_t callee_row; // In bytes.
    uint64_t calls;      // Never reset: a hook that a cut interrupts may still add to it.
};

enum { LIVE_ROW_BYTES = LIVE_ROW_SLOTS * sizeof(struct live_slot) };

static inline uint32_t live_callee_slot(uint32_t function)
{
    return live_scatter(function, __builtin_ctz(LIVE_CALLEE_SLOTS));
}

enum live_tally_kind {
    LIVE_TALLY_PATH,       // Of `path`.
    LIVE_TALLY_LOOSE_CALL, // `count` calls from `path` to the function `other`.
    LIVE_TALLY_SAMPLE,     // `count` ticks found `path` running in the region of the path `other`.
    LIVE_TALLY_GLIMPSE, // `count` ticks found `path` just after the function `other` was glimpsed.
    LIVE_TALLY_HIDDEN,  // The function `other` was on the stack, but not on the path.
    LIVE_TALLY_FIBER,   // `path` switched `count` times to fibers whose entry is `other`.
};

// A region is the time between two readings of the real clock, charged to the innermost timed
// call. The recorder shares it out among that call and the untimed ones below it, by the samples.
// Time in which stacks were switched without reading the clock forms a region of its own.
enum { LIVE_REGION_OF_SWITCHES = LIVE_PATH_UNPLACED };

struct live_tally {
    uint32_t kind, path, other;
    uint32_t next; // In the bucket.
    uint64_t count;
    union {
        struct {
            uint64_t region;
            uint64_t own, wait; // Known to be the path's own; `wait` is part of `own`.
            uint64_t shortest, longest;
        };
        struct {
            uint64_t fibers_begun, suspended;
        };
    };
};

enum live_wait_kind {
    LIVE_WAIT_NONE,
    LIVE_WAIT_MUTEX,
    LIVE_WAIT_RWLOCK,
    LIVE_WAIT_SPIN_LOCK,
    LIVE_WAIT_CONDITION,
    LIVE_WAIT_SEMAPHORE,
    LIVE_WAIT_BARRIER,
    LIVE_WAIT_JOIN,
    LIVE_WAIT_ONCE,
    LIVE_WAIT_FUTEX,
    LIVE_WAIT_CUSTOM,
    LIVE_WAIT_CRITICAL_SECTION,
    LIVE_WAIT_ADDRESS,
    LIVE_WAIT_EVENT,
    LIVE_WAIT_TIMER,
    LIVE_WAIT_MONITOR,
    LIVE_WAIT_MANAGED_LOCK,
    LIVE_WAIT_TASK,
    // The object of these is a descriptor.
    LIVE_WAIT_READ,
    LIVE_WAIT_WRITE,
    LIVE_WAIT_ACCEPT,
    LIVE_WAIT_CONNECT,
    LIVE_WAIT_EPOLL,
    LIVE_WAIT_FILE_LOCK,
    LIVE_WAIT_DISK,
    LIVE_WAIT_COMPLETION_PORT,
    LIVE_WAIT_DEVICE,
    // These have none.
    LIVE_WAIT_SLEEP,
    LIVE_WAIT_POLL,
    LIVE_WAIT_SELECT,
    LIVE_WAIT_CHILD,
    LIVE_WAIT_SIGNAL,
    LIVE_WAIT_OPEN,
    LIVE_WAIT_IPC,
    LIVE_WAIT_ASYNC_IO,
    LIVE_WAIT_MULTIPLE,
    LIVE_WAIT_MESSAGE,
    LIVE_WAIT_COLLECTION,
    LIVE_WAIT_KINDS,
};

enum live_event_kind {
    LIVE_EVENT_CALL,        // Ended. `start`, `depth`.
    LIVE_EVENT_FIBER_RUN,   // The fiber left the thread. `start`; `subject` is its entry function.
    LIVE_EVENT_WAIT_BEGIN,  // `object`; `subject` is the waiter's path.
    LIVE_EVENT_WAIT_END,    // `waker`.
    LIVE_EVENT_WAIT_CANCEL, // The call did not block after all.
    LIVE_EVENT_WAIT_PARK,   // The waiting fiber left its thread.
    LIVE_EVENT_WAIT_UNPARK,
    LIVE_EVENT_STEP_ASIDE, // The thread waits for the recorder, and is not the program's meanwhile.
    LIVE_EVENT_STEP_BACK,
    LIVE_EVENT_TASK_BEGIN,  // From here on, `subject` is a label. `depth` counts enclosing tasks.
    LIVE_EVENT_TASK_END,    // `start`, `run`.
    LIVE_EVENT_FRAME_END,   // `start`, `run`.
    LIVE_EVENT_OBJECT_NAME, // `object`.
    LIVE_EVENT_THREAD_NAME,
    LIVE_EVENT_KINDS,
};

enum live_wait_flag {
    LIVE_WAIT_MAY_NOT_BLOCK = 1,
    LIVE_WAIT_RESUMED = 2, // It goes on after a signal handler, and has been counted.
    // An adapter gave the object, whose address leads nowhere. The event's `depth` is the holder's
    // id.
    LIVE_WAIT_MANAGED = 4,
    LIVE_WAIT_TAKES_INNER_WAKER = 8, // Whoever ends the native wait inside it has ended it.
};

struct live_object {
    uint64_t address;
    uint32_t generation; // Rises when the lock at this address is destroyed or initialised.
    uint16_t kind, flags;
};

struct live_waker {
    alignas(8) uint32_t thread; // A serial number; 0 when it is not known.
    uint32_t path;
};

struct live_event {
    uint32_t kind, subject;
    uint32_t fiber;
    union {
        uint32_t depth;
        uint32_t holder_tid; // Of a managed wait.
        uint32_t next_block; // Of a call that may not block: the thread's count of blocks if it
                             // does, or 0.
    };
    uint64_t stamp;
    union {
        struct {
            uint64_t start, run;
        };
        struct live_object object;
        struct live_waker waker;
    };
};

struct live_open_call {
    uint64_t start;
    uint32_t path, unused;
};

// Where the thread stands. The recorder charges the time from `stamp` to the cut, since the thread
// may be blocked or spinning and never come to hear of it.
struct live_position {
    uint64_t stamp;
    uint64_t fiber_since;
    uint32_t path, unused;
    uint32_t fiber, fiber_entry;
    uint32_t open_call_count, is_waiting;
};

struct live_bank {
    struct live_position position;
    uint32_t tally_count, event_count, used_slot_count;
    uint32_t tallies_read, events_read; // By the recorder.
    uint32_t unused;
    struct live_open_call open_calls[LIVE_TIMELINE_DEPTH];
    alignas(64) struct live_tally tallies[LIVE_MAX_TALLIES];
    struct live_event events[LIVE_MAX_EVENTS];
    uint32_t used_slots[LIVE_MAX_USED_SLOTS];
    alignas(LIVE_ROW_BYTES) struct live_slot slots[LIVE_TABLE_SLOTS];
};
