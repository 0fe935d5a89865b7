// --during: calls and time count only while some stack holds the gate open.
#pragma once

#include "runtime/state.h"

void gate_hold(struct thread *thread);
void gate_release(struct thread *thread, uint32_t holders);
