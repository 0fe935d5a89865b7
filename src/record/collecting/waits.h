// Follows every wait from its beginning to its end, paused or not, and counts running threads.
#pragma once

#include "record/collecting/state.h"

struct waits *waits_new(void);
void waits_free(struct waits *waits);

// Events come in order of time.
void waits_replay(struct collector *collector, uint32_t serial, const struct live_event *event);
void waits_reach_cut(struct collector *collector, uint64_t stamp);

// Adds the waits that are open at the last cut to a sheet that ends there.
void waits_close_sheet(struct collector *collector, struct sheet *sheet, bool ends_snapshot);

// Fills in what each thread waits on, if it does, and who holds that.
void waits_describe(struct collector *collector, struct profile_thread_state *states, size_t count);

// A stack is known by its fiber, or else by its thread.
uint64_t stack_key(const struct collector *collector, uint32_t serial, uint32_t fiber);
