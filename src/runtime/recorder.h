// Dealings with the recorder. Each gives up if the recorder has died, and the time that a thread
// spends waiting for it is charged to nobody.
#pragma once

#include "runtime/state.h"

// Sends thread->live->request, and waits for its answer.
bool recorder_ask(struct thread *thread, enum live_request_kind kind);

// Makes a cut across all threads. Without `may_wait`, only if that can be done at once.
bool recorder_cut(struct thread *thread, struct live_cut cut, bool may_wait);
