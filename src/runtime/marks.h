// What the program says through weft.h, and the library functions that tell as much.
#pragma once

#include "runtime/state.h"

void marks_handle(struct thread *thread, const struct registers *registers);
void marks_handle_role(struct thread *thread, enum live_role role, const struct registers *);
