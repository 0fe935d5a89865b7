// The way in from the stubs.
#pragma once

#include "runtime/state.h"

// `sp` is the program's stack pointer at the hook.
void runtime_event(struct registers *registers, uint64_t word, uint64_t sp, uint64_t operand);
