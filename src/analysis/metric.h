// The one figure that a comparison ranks by, or that a picture draws.
#pragma once

#include "analysis/query.h"
#include "base/units.h"

enum metric { METRIC_RUNNING, METRIC_SELF, METRIC_TOTAL, METRIC_WAIT, METRIC_CALLS, METRIC_COUNT };

const char *metric_name(enum metric metric);
bool metric_parse(const char *name, enum metric *metric, struct error *err);

// What a path adds by itself, so that a tree's paths sum to the whole.
uint64_t metric_own(enum metric metric, const struct cost *cost);

// What functions are compared by. Totals and waits include callees.
uint64_t metric_value(enum metric metric, const struct cost *cost);

// "1.25 ms", or "1,234" for calls.
struct formatted metric_format(enum metric metric, uint64_t value);
