// Past the budget, a path may lack functions that are on the stack. Their totals are made up here.
#pragma once

#include "runtime/state.h"

// Charges the running time since it was last called, as a sample.
void hidden_charge_run(struct thread *thread, uint32_t path);
void hidden_charge_wait(struct thread *thread, uint32_t path, uint64_t time);
