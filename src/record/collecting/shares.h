// Shares out each region's time among its timed call and the untimed calls below it. Paths are the
// recording's. The time of a region is exact, so errors never leave it.
#pragma once

#include "record/collecting/catalog.h"

struct shares *shares_new(const struct catalog *catalog);
void shares_free(struct shares *shares);

// What one thread reported for one epoch.
void shares_add_region(struct shares *shares, uint32_t region, uint64_t ns, uint64_t timed_calls);
void shares_add_samples(struct shares *shares, uint32_t region, uint32_t path, uint64_t samples);
void shares_add_untimed_calls(struct shares *shares, uint32_t edge, uint64_t calls);

// Ticks that found `path` just after a glimpse of one of the runtime's functions, or with 0 of a
// hook.
void shares_add_glimpses(struct shares *shares, uint32_t path, uint32_t function, uint64_t count);

// Stands for the region of untimed switches, which has no call of its own.
#define SHARES_NO_PATH UINT32_MAX

// Gives out all of the time, and starts afresh. `fallback` takes what no other path can claim.
typedef void share_receiver(void *context, uint32_t path, uint64_t ns, bool is_estimate);
void shares_give_out(struct shares *shares, uint32_t fallback, share_receiver *receive,
                     void *context);
