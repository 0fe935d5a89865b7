// The thread that moves the clock word on, ten thousand times a second.
#pragma once

#include "live/clock.h"

struct ticker *ticker_start(struct live_clock *clock);
void ticker_stop(struct ticker *ticker);
