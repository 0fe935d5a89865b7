// On Windows, GS leads to the thread's TEB and cannot be moved. So what hooks use of struct
// live_hook_state is mirrored in the last of the TEB's 64 TLS slots, which the runtime reserves.
#pragma once

#include "live/hooks.h"

#include <stddef.h>

struct live_teb_state {
    uintptr_t top, last_frame;
    uintptr_t slots;
    uint32_t seen_clock;
    uint32_t lock_kind;
    uintptr_t lock_arguments[2];
    uintptr_t tail_targets; // The address of the table.
    // There is no red zone, so hooks keep their scratch here.
    uintptr_t spills[2];
    uint64_t event;
    uintptr_t operand;
    uintptr_t thread;
    uintptr_t is_calling_out; // The runtime is inside Windows, whose functions have hooks too.
};

enum {
    LIVE_TEB_TLS_SLOTS = 0x1480,
    LIVE_TEB_FIRST_SLOT = 64 - sizeof(struct live_teb_state) / sizeof(uintptr_t),
    LIVE_TEB_STATE = LIVE_TEB_TLS_SLOTS + LIVE_TEB_FIRST_SLOT * sizeof(uintptr_t),
};

_Static_assert(offsetof(struct live_teb_state, tail_targets) ==
                   offsetof(struct live_hook_state, tail_targets),
               "hooks use the same offsets in both");
