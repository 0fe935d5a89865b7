// What a thread needs on Windows alone.
#pragma once

#include "live/bank.h"

// A watched function between its two hooks.
struct watched_call {
    uint32_t call; // An enum live_call.
    uintptr_t sp;
    uintptr_t arguments[3];
    uint64_t start; // In cycles.
};

enum { MAX_INTERRUPTED_WAITS = 8 };

struct system_thread {
    uint32_t hooked_call; // Of the hook that is being handled.
    uintptr_t hooked_sp;
    struct watched_call current;

    // Windows calls the program back from inside a wait, and then goes on with the wait.
    uint32_t interrupted_count;
    struct interrupted_wait {
        struct watched_call call;
        struct live_object object;
        uint64_t wake_key;
        const struct stack *stack;
        uint32_t depth;
    } interrupted[MAX_INTERRUPTED_WAITS];

    uintptr_t awaited_address;
    // The last transfer that did not finish at once, and the handle that will tell of its end.
    uintptr_t transfer_signal;
    struct live_object transfer;
};
