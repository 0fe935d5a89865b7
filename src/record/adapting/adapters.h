// The recorder's side of the adapters: which processes get one, and what they ask.
#pragma once

#include "record/patching/choice.h"

struct adapters *adapters_new(struct session *session, struct chooser *chooser);
void adapters_free(struct adapters *adapters);

// False when the thread's request is not about an adapter.
bool adapters_answer(struct adapters *adapters, struct live_thread *thread);

// The caller holds the session's lock for these.

// False when the runtime's number is not a managed method's.
bool adapters_describe_method(struct adapters *adapters, uint32_t function,
                              struct profile_function *record);
void adapters_finish(struct adapters *adapters);
