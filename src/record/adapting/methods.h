// The managed methods that have been compiled, in any process. The caller holds the session's lock.
#pragma once

#include "record/adapting/method_hooks.h"
#include "record/patching/choice.h"

struct methods *methods_new(struct session *session, struct chooser *chooser);
void methods_free(struct methods *methods);

// Its number; 0 when it is not to be profiled.
uint32_t methods_meet_assembly(struct methods *methods, const struct live_message *message);

// Answers in the message.
void methods_meet(struct methods *methods, struct hook_room *room, struct live_message *message);

bool methods_describe(struct methods *methods, uint32_t function, struct profile_function *record);
void methods_report_coverage(struct methods *methods);
