// Entries and exits that the hooks cannot handle inline.
#pragma once

#include "runtime/state.h"

void calls_enter(struct thread *thread, uint32_t function, uint64_t sp, bool is_leaf);

// Ends every frame that was entered with the stack pointer below `sp`.
void calls_unwind(struct thread *thread, uint64_t sp);

void calls_jump_to(struct thread *thread, uint64_t target, uint64_t sp);

// Puts the whole stack under another root, when a task begins or ends.
void calls_change_root(struct thread *thread, uint32_t root);
