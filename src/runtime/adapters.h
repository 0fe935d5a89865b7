// The runtime's side of the adapters.
#pragma once

#include "runtime/state.h"

// The program is about to read a variable. If that shows that it would use an adapter, it is lent
// the variables that lead there. No other program sees its environment change.
// `name` may be a copy of the first bytes of the name at `address`.
void adapters_watch_variable(struct thread *thread, const char *name, uintptr_t address);
enum { ADAPTER_NAME_START_BYTES = 24 };

void adapters_handle_mark(struct thread *thread, enum live_mark mark, uint64_t object,
                          const char *name);
