// The thread that moves the clock word on, ten thousand times a second.
#pragma once

#include "record/session.h"

struct ticker *ticker_start(const struct session *session);
void ticker_stop(struct ticker *ticker);
