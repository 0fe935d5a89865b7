#include "record/collecting/sheet.h"

#include "base/sort.h"
#include "os/clock.h"

enum row_kind { ROW_HIDDEN, ROW_WAIT, ROW_FIBER, ROW_LABEL, ROW_DURATION };

// The row of `rows` that has this place in an index, which is added, as `blank`, if it is new.
#define row_at(place, rows, blank)                                                                 \
    (*(place) ? &(rows)->items[*(place) - 1]                                                       \
              : (vec_reserve(rows, (rows)->count + 1), (rows)->items[(rows)->count] = (blank),     \
                 *(place) = (uint32_t)++(rows)->count, &(rows)->items[*(place) - 1]))

static uint32_t *place_of(struct sheet *sheet, const uint64_t (*key)[4])
{
    return table_slot(&sheet->rows, hash_bytes((struct span){(const uint8_t *)key, sizeof *key}));
}

struct profile_activity *sheet_activity(struct sheet *sheet, uint32_t thread)
{
    uint32_t *place = table_slot(&sheet->activities, thread);
    return row_at(place, &sheet->slice.activities, (struct profile_activity){.thread = thread});
}

void sheet_add_cost(struct sheet *sheet, uint32_t thread, const struct profile_cost *cost)
{
    struct profile_activity *activity = sheet_activity(sheet, thread);
    size_t index = (size_t)(activity - sheet->slice.activities.items);
    vec_extend_to(&sheet->costs, index + 1);
    uint32_t *place = table_slot(&sheet->costs.items[index], cost->path);
    struct profile_cost *sum =
        row_at(place, &activity->costs, (struct profile_cost){.path = cost->path});
    sum->calls += cost->calls;
    sum->self_ns += cost->self_ns;
    sum->wait_ns += cost->wait_ns;
    if (cost->min_ns && (!sum->min_ns || cost->min_ns < sum->min_ns))
        sum->min_ns = cost->min_ns;
    sum->max_ns = max_u64(sum->max_ns, cost->max_ns);
    sum->estimated |= cost->estimated;
}

void sheet_add_hidden(struct sheet *sheet, uint32_t thread, struct profile_hidden_cost cost)
{
    struct profile_activity *activity = sheet_activity(sheet, thread);
    uint32_t *place =
        place_of(sheet, &(uint64_t[4]){table_pair(ROW_HIDDEN, thread), cost.function});
    struct profile_hidden_cost *sum =
        row_at(place, &activity->hidden, (struct profile_hidden_cost){.function = cost.function});
    sum->total_ns += cost.total_ns;
    sum->wait_ns += cost.wait_ns;
}

void sheet_add_wait(struct sheet *sheet, uint32_t thread, struct profile_wait_cost cost)
{
    struct profile_activity *activity = sheet_activity(sheet, thread);
    uint32_t *place = place_of(sheet, &(uint64_t[4]){table_pair(ROW_WAIT, thread),
                                                     table_pair(cost.object, cost.waiter_path),
                                                     table_pair(cost.waker_path, cost.waker_thread),
                                                     table_pair(cost.ticket, cost.parked)});
    struct profile_wait_cost blank = cost;
    blank.begun = blank.carried = blank.wait_ns = 0;
    struct profile_wait_cost *sum = row_at(place, &activity->waits, blank);
    sum->begun += cost.begun;
    sum->carried += cost.carried;
    sum->wait_ns += cost.wait_ns;
}

void sheet_add_fiber(struct sheet *sheet, uint32_t thread, struct profile_fiber_cost cost)
{
    struct profile_activity *activity = sheet_activity(sheet, thread);
    uint32_t *place = place_of(sheet, &(uint64_t[4]){table_pair(ROW_FIBER, thread),
                                                     cost.entry_function, cost.resumer_path});
    struct profile_fiber_cost blank = {.entry_function = cost.entry_function,
                                       .resumer_path = cost.resumer_path};
    struct profile_fiber_cost *sum = row_at(place, &activity->fibers, blank);
    sum->begun += cost.begun;
    sum->switches += cost.switches;
    sum->suspended_ns += cost.suspended_ns;
}

void sheet_add_concurrency(struct sheet *sheet, size_t running, uint64_t ns)
{
    vec_extend_to(&sheet->slice.concurrency_ns, running + 1);
    sheet->slice.concurrency_ns.items[running] += ns;
}

// The file may grow by about this many spans a millisecond.
static size_t span_budget(const struct sheet *sheet, const struct span_list *list)
{
    size_t per_ms = list == &sheet->timeline ? 3 : 1;
    uint64_t length_ns =
        sheet->latest_ns > sheet->slice.start_ns ? sheet->latest_ns - sheet->slice.start_ns : 0;
    return per_ms * max_u64(length_ns / NS_PER_MS, 100);
}

static void prune(const struct sheet *sheet, struct span_list *list)
{
    if (list->count <= span_budget(sheet, list))
        return;
    vec_sort_by_leading_u64(list);
    list->count = span_budget(sheet, list);
    list->longest_dropped_ns = UINT64_MAX - list->items[list->count].brevity;
}

static void offer(struct sheet *sheet, struct span_list *list, uint32_t thread,
                  struct profile_span span)
{
    uint64_t duration = span.end_ns - span.start_ns;
    sheet->latest_ns = max_u64(sheet->latest_ns, span.end_ns);
    if (duration < list->longest_dropped_ns)
        return;
    vec_push(list, (struct kept_span){UINT64_MAX - duration, thread, span});
    if (list->count > 4 * span_budget(sheet, list))
        prune(sheet, list);
}

static uint64_t round_to_percent(uint64_t ns)
{
    int dropped = ns < 128 ? 0 : 57 - __builtin_clzll(ns);
    return dropped ? ((ns >> dropped << 1) + 1) << (dropped - 1) : ns;
}

void sheet_add_labelled(struct sheet *sheet, uint32_t thread, struct profile_span span)
{
    struct profile_activity *activity = sheet_activity(sheet, thread);
    uint64_t duration = span.end_ns - span.start_ns, label = table_pair(span.kind, span.subject);
    uint32_t *place = place_of(sheet, &(uint64_t[4]){table_pair(ROW_LABEL, thread), label});
    struct profile_label_cost blank = {.kind = span.kind, .label = span.subject};
    struct profile_label_cost *sum = row_at(place, &activity->labels, blank);
    sum->total_ns += duration;
    sum->run_ns += span.run_ns;
    sum->max_ns = max_u64(sum->max_ns, duration);
    struct profile_duration_count rounded = {round_to_percent(duration), 0};
    place = place_of(sheet,
                     &(uint64_t[4]){table_pair(ROW_DURATION, thread), label, rounded.duration_ns});
    row_at(place, &sum->durations, rounded)->count++;
    // The slowest of a name must not be crowded out by other names.
    if (duration == sum->max_ns && sum->durations.count < 64)
        vec_push(&activity->spans, span);
    else
        offer(sheet, &sheet->labelled, thread, span);
}

void sheet_add_span(struct sheet *sheet, uint32_t thread, struct profile_span span, bool must_keep)
{
    if (must_keep) {
        struct profile_activity *activity = sheet_activity(sheet, thread);
        vec_push(&activity->spans, span);
    } else {
        offer(sheet, &sheet->timeline, thread, span);
    }
}

static void sort_costs(struct profile_activity *activity)
{
    size_t count = activity->costs.count;
    struct {
        uint64_t path, index;
    } *order = memory_resize(nullptr, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (typeof(*order)){activity->costs.items[i].path, i};
    sort_by_leading_u64(order, count, sizeof *order);
    struct profile_cost *sorted = memory_resize(nullptr, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = activity->costs.items[order[i].index];
    free(order);
    free(activity->costs.items);
    activity->costs.items = sorted;
    activity->costs.capacity = count;
}

static void keep_spans(struct sheet *sheet, struct span_list *list)
{
    prune(sheet, list);
    vec_each (kept, list)
        sheet_add_span(sheet, kept->thread, kept->span, true);
    list->count = 0;
}

size_t sheet_finish(struct sheet *sheet, uint64_t end_ns)
{
    sheet->slice.end_ns = sheet->latest_ns = end_ns;
    keep_spans(sheet, &sheet->timeline);
    keep_spans(sheet, &sheet->labelled);
    size_t bytes = 0;
    vec_each (activity, &sheet->slice.activities) {
        sort_costs(activity);
        bytes += 8 + 5 * (activity->costs.count + activity->hidden.count) +
                 8 * (activity->waits.count + activity->fibers.count);
        vec_each (label, &activity->labels)
            bytes += 12 + 2 * label->durations.count;
    }
    return bytes;
}

void sheet_free(struct sheet *sheet)
{
    profile_slice_free(&sheet->slice);
    table_free(&sheet->activities);
    vec_each (costs, &sheet->costs)
        table_free(costs);
    vec_free(&sheet->costs);
    table_free(&sheet->rows);
    vec_free(&sheet->timeline);
    vec_free(&sheet->labelled);
    *sheet = (struct sheet){};
}
