// Looks from outside at what a thread is running, without stopping it. Only the ticker does this.
#pragma once

#include "record/session.h"

struct glimpses *glimpses_new(const struct session *session);
void glimpses_free(struct glimpses *glimpses);

// Looks at the thread that last volunteered, and leaves it what was seen, for the tick to come.
void glimpses_take(struct glimpses *glimpses, uint16_t tick);
