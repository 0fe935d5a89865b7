// Chooses the instructions that go into the trampoline. Besides those that move, the paths from
// the entry to an exit with no call on them are copied, so that they run with no jump back.
#pragma once

#include "arch/layout.h"

void choose_copies(const struct layout *layout);
