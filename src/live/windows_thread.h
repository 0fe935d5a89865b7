// On Windows, GS (FS in 32-bit code) leads to the thread's TEB and cannot be moved. So what hooks
// use of struct live_hook_state is mirrored in the last of the TEB's 64 TLS slots, which the
// runtime reserves. 32-bit code has the same layout, and uses the low half of each address.
#pragma once

#include "live/hooks.h"

#include <stddef.h>

struct live_teb_state {
    uint64_t top, last_frame;
    uint64_t slots;
    uint32_t seen_clock;
    uint32_t lock_kind;
    uint64_t lock_arguments[2];
    uint32_t running, unused;
    uint64_t tail_targets; // The address of the table.
    // There is no red zone, so hooks keep their scratch here.
    uint64_t spills[2];
    uint64_t event;
    uint64_t operand;
    uint64_t thread;
    uint64_t is_in_runtime; // It may be inside Windows, whose functions have hooks too.
};

// Where the state is in the TEB: it ends where the slots end.
#define LIVE_TEB_STATE(word_size)                                                                  \
    (((word_size) == 8 ? 0x1480 : 0xe10) + 64 * (word_size) - sizeof(struct live_teb_state))

static_assert(offsetof(struct live_teb_state, tail_targets) ==
                  offsetof(struct live_hook_state, tail_targets),
              "hooks use the same offsets in both");
