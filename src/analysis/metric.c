#include "analysis/metric.h"

static const char *const names[METRIC_COUNT] = {
    [METRIC_RUNNING] = "running", [METRIC_SELF] = "self",   [METRIC_TOTAL] = "total",
    [METRIC_WAIT] = "wait",       [METRIC_CALLS] = "calls",
};

const char *metric_name(enum metric metric)
{
    return names[metric];
}

bool metric_parse(const char *name, enum metric *metric, struct error *err)
{
    for (*metric = 0; *metric < METRIC_COUNT; ++*metric)
        if (strcmp(names[*metric], name) == 0)
            return true;
    return error_set(err, "there is no metric '%s'; choose calls, self, total, wait or running",
                     name);
}

uint64_t metric_own(enum metric metric, const struct cost *cost)
{
    switch (metric) {
    case METRIC_RUNNING:
        return cost_self_run_ns(cost);
    case METRIC_WAIT:
        return cost->self_wait_ns;
    case METRIC_CALLS:
        return cost->calls;
    default:
        return cost->self_ns;
    }
}

uint64_t metric_value(enum metric metric, const struct cost *cost)
{
    if (metric == METRIC_TOTAL)
        return cost->total_ns;
    return metric == METRIC_WAIT ? cost->total_wait_ns : metric_own(metric, cost);
}

struct formatted metric_format(enum metric metric, uint64_t value)
{
    return metric == METRIC_CALLS ? format_count(value) : format_duration(value);
}
