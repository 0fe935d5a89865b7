// Tasks and frames: stretches of time that the program names.
#pragma once

#include "runtime/state.h"

// The number that stands for a text in all processes.
uint32_t label_of(const char *text);

void task_begin(struct thread *thread, uint32_t label);
void task_end(struct thread *thread);

// Ends the open frame with this label, if there is one.
void frame_mark(struct thread *thread, uint32_t label, bool begins_next);
