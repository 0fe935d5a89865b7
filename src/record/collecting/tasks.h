// Tasks, frames and the other things that the program names.
#pragma once

#include "record/collecting/state.h"

struct tasks *tasks_new(void);
void tasks_free(struct tasks *tasks);

void tasks_replay(struct collector *collector, uint32_t serial, const struct live_event *event);

// The tasks that are open at the last cut end there, as far as this snapshot goes.
void tasks_close_snapshot(struct collector *collector);
