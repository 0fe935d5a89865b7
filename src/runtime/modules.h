// The modules that have trampolines in this process.
#pragma once

#include "runtime/state.h"

// Has the recorder patch what the request names, and maps the areas that it needs for that.
// False when the recorder is dead.
bool modules_patch(struct thread *thread, enum live_request_kind kind);

// Drops the trampolines of the modules that lay wholly in this range.
void modules_forget(struct thread *thread, uint64_t start, uint64_t end);

// Whether the address is in a module that has trampolines.
bool modules_include(uint64_t address);

enum target_kind { TARGET_INSTRUMENTED, TARGET_FOREIGN, TARGET_UNRESOLVED };

// Whether a jump to this address leads to an entry hook.
enum target_kind modules_classify_target(struct thread *thread, uint64_t target);

// The area that holds this address; null when it is in none.
const struct live_area *modules_area_at(uint64_t pc);

// The address in the program for which an address in a trampoline stands.
uint64_t modules_original_pc(const struct live_area *area, uint64_t pc);

// Where to resume at `original`, a little after the trampoline address `pc`.
uint64_t modules_resuming_pc(const struct live_area *area, uint64_t pc, uint64_t original);
