// A thread's place in the shared memory. A 32-bit process has little address space, so it maps only
// the start of each array there, and the call tables only for threads that come to need them.
#pragma once

#include "live/shared.h"

enum {
    IS_32_BIT = sizeof(void *) == 4,
    MAPPED_TALLIES = IS_32_BIT ? 1 << 13 : LIVE_MAX_TALLIES,
    MAPPED_EVENTS = IS_32_BIT ? 1 << 13 : LIVE_MAX_EVENTS,
    MAPPED_USED_SLOTS = IS_32_BIT ? 1 << 15 : LIVE_MAX_USED_SLOTS,
    MAPPED_ROWS = IS_32_BIT ? 1 << 14 : LIVE_MAX_ROWS,
    MAPPED_PLACED_ROWS = IS_32_BIT ? 10000 : LIVE_PLACED_ROWS,
    MAPPED_SLOTS = LIVE_TABLE_SLOTS - (LIVE_MAX_ROWS - MAPPED_ROWS) * LIVE_ROW_SLOTS,
};

struct bank_view {
    struct live_bank *bank; // Up to its tallies.
    struct live_event *events;
    uint32_t *used_slots; // These two are null until they are mapped.
    struct live_slot *slots;
};

// All of it is kept for the next thread that gets the index.
struct place {
    uint32_t index;
    struct thread *thread;
    struct live_thread *live;
    struct bank_view banks[2];
    struct live_slot *discarded_slots;
};

// Null when none is free, or it cannot be mapped.
struct place *place_take(void);
void place_give_back(const struct place *place);

bool place_map_slots(struct place *place);

// A table in which hooks find no call.
extern struct live_slot no_slots[];
