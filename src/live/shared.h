// The memory that the runtime and the recorder share: struct live_shared, then one struct
// live_thread after another. It holds no pointers, and the recorder trusts none of it.
#pragma once

#include "live/adapters.h"
#include "live/bank.h"
#include "live/clock.h"
#include "live/request.h"

// Things that the user must be told of. Each is a counter.
enum live_loss {
    LIVE_LOSS_THREADS,
    LIVE_LOSS_CALLS,
    LIVE_LOSS_FIBERS,
    LIVE_LOSS_LABELS,
    LIVE_LOSS_UNPAIRED_TASK_ENDS,
    LIVE_LOSSES,
};

struct live_label {
    uint32_t next; // In the bucket.
    uint16_t frames_marked, has_uncut_frames;
    uint64_t frame_start; // 0 while no frame of this name is open.
    uint64_t mean_frame;
    char text[LIVE_LABEL_BYTES];
};

// The last thread to wake whoever waits on an address.
struct live_wake {
    uint64_t key, cycles;
    struct live_waker waker;
};

struct live_shared {
    struct live_clock clock;

    // The recorder holds this as a robust lock, so the kernel marks it if the recorder is killed.
    alignas(64) uint32_t recorder_lock;
    uint32_t records_every_call;

    // Counters to wait on.
    alignas(64) uint32_t request_bell;
    uint32_t collector_bell;
    uint32_t sleepers; // Where there is no futex: threads that wait for the recorder.

    // Where each struct live_thread is made on demand: how many there are, and whether that is all.
    uint32_t thread_sections, lacks_memory;

    uint32_t last_thread_serial, last_process_serial, last_fiber;
    uint32_t label_count;
    uint64_t losses[LIVE_LOSSES];

    // A bit for each struct live_thread.
    uint64_t threads_taken[LIVE_MAX_THREADS / 64];
    uint64_t threads_requesting[LIVE_MAX_THREADS / 64];
    uint64_t threads_of_width[2][LIVE_MAX_THREADS / 64]; // Ever taken by 64-bit and 32-bit code.

    char variables[LIVE_ADAPTERS][2][LIVE_VARIABLES_BYTES]; // For 64-bit and 32-bit processes.
    struct live_wake wakes[LIVE_WAKE_SLOTS];
    uint32_t label_buckets[LIVE_MAX_LABELS];
    struct live_label labels[LIVE_MAX_LABELS];
    alignas(64) struct live_paths paths;
};

enum live_thread_state { LIVE_THREAD_FREE, LIVE_THREAD_RUNNING, LIVE_THREAD_ENDED };

struct live_thread {
    uint32_t state;
    uint32_t is_busy;        // It is writing to its bank.
    uint32_t epoch_and_bank; // Twice the epoch that it last heard of, plus the bank that it uses.
    uint32_t serial, process_serial;
    uint32_t tid, pid, parent_pid;
    uint32_t first_epoch;
    uint32_t image;
    uint64_t start_stamp, end_stamp;
    uint64_t start_cpu_ns, end_cpu_ns;
    uint64_t hook_state_address, boot_address; // In its process.
    char process_name[32], end_name[32];
    // The ticker's last look at live_hook_state.running, and the tick that it made next.
    uint32_t glimpsed, glimpse_tick;
    struct live_request request;
    uint32_t tally_buckets[LIVE_TALLY_BUCKETS];
    struct live_bank banks[2];
    // Takes the calls made while the gate is closed. Nobody reads it.
    alignas(LIVE_ROW_BYTES) struct live_slot discarded_slots[LIVE_TABLE_SLOTS];
};

// Mappings start at multiples of 64 KB on Windows.
#define LIVE_MAPPED_BYTES(type) ((sizeof(type) + 0xffff) & ~UINT64_C(0xffff))

static inline uint64_t live_thread_offset(uint32_t index)
{
    return LIVE_MAPPED_BYTES(struct live_shared) + index * LIVE_MAPPED_BYTES(struct live_thread);
}

// In halves, since 32-bit code would need libgcc for the whole.
static inline uint32_t live_lowest_bit(uint64_t bits)
{
    return (uint32_t)((uint32_t)bits ? __builtin_ctz((uint32_t)bits)
                                     : 32 + __builtin_ctz((uint32_t)(bits >> 32)));
}

// The first set bit from `index` on, in one of the threads' bitmaps; else LIVE_MAX_THREADS.
static inline uint32_t live_next_bit(const uint64_t *bits, uint32_t index)
{
    for (; index < LIVE_MAX_THREADS; index = (index | 63) + 1) {
        uint64_t rest = live_load(&bits[index / 64]) >> index % 64;
        if (rest)
            return index + live_lowest_bit(rest);
    }
    return LIVE_MAX_THREADS;
}
