#include "profile/slice_writer.h"

#include "profile/reader.h"

static uint8_t put_extremes(struct buffer *out, const struct profile_cost *cost)
{
    if (!cost->max_ns)
        return 0;
    uint8_t flags = cost->min_ns == cost->self_ns ? COST_MIN_IS_SELF : COST_HAS_MIN;
    if (flags == COST_HAS_MIN)
        buffer_uleb(out, cost->min_ns);
    if (cost->max_ns <= cost->min_ns)
        return flags;
    buffer_uleb(out, cost->max_ns - cost->min_ns);
    return flags | COST_HAS_MAX;
}

static void put_costs(struct buffer *columns, const struct profile_activity *activity)
{
    uint64_t calls = 0, all_run_ns = 0, all_wait_ns = 0;
    uint32_t previous_path = 0;
    vec_each (cost, &activity->costs) {
        uint64_t wait_ns = min_u64(cost->wait_ns, cost->self_ns);
        buffer_uleb(&columns[COLUMN_COST_PATHS], (uint32_t)(cost->path - previous_path));
        buffer_uleb(&columns[COLUMN_COST_CALLS], cost->calls);
        buffer_uleb(&columns[COLUMN_COST_TIMES], cost->self_ns - wait_ns);
        if (wait_ns)
            buffer_uleb(&columns[COLUMN_COST_TIMES], wait_ns);
        vec_push(&columns[COLUMN_COST_FLAGS], put_extremes(&columns[COLUMN_COST_EXTREMES], cost) |
                                                  (wait_ns ? COST_HAS_WAIT : 0) |
                                                  (cost->estimated ? COST_ESTIMATED : 0));
        previous_path = cost->path;
        calls += cost->calls;
        all_run_ns += cost->self_ns - wait_ns;
        all_wait_ns += wait_ns;
    }
    put_numbers(&columns[COLUMN_ACTIVITIES], activity->costs.count, calls, all_run_ns, all_wait_ns);
}

static void put_label(struct buffer *out, const struct profile_label_cost *label)
{
    put_numbers(out, label->kind, label->label, label->total_ns, label->run_ns, label->max_ns,
                label->durations.count);
    vec_each (duration, &label->durations)
        put_numbers(out, duration->duration_ns, duration->count);
}

static void put_hidden_costs(struct buffer *out, const struct profile_activity *activity)
{
    buffer_uleb(out, activity->hidden.count);
    vec_each (hidden, &activity->hidden) {
        uint64_t wait_ns = min_u64(hidden->wait_ns, hidden->total_ns);
        put_numbers(out, hidden->function, hidden->total_ns - wait_ns, wait_ns);
    }
}

static void put_events(struct buffer *out, const struct profile_activity *activity)
{
    buffer_uleb(out, activity->waits.count);
    vec_each (wait, &activity->waits)
        put_numbers(out, wait->object, wait->waiter_path, wait->waker_path, wait->waker_thread,
                    wait->begun, wait->carried, wait->wait_ns, wait->ticket, wait->parked);
    buffer_uleb(out, activity->fibers.count);
    vec_each (fiber, &activity->fibers)
        put_numbers(out, fiber->entry_function, fiber->resumer_path, fiber->begun, fiber->switches,
                    fiber->suspended_ns);
    buffer_uleb(out, activity->labels.count);
    vec_each (label, &activity->labels)
        put_label(out, label);
}

static uint64_t span_length_ns(const struct profile_span *span)
{
    return span->end_ns - min_u64(span->start_ns, span->end_ns);
}

static bool is_brief_call(const struct profile_span *span)
{
    return span->kind == PROFILE_SPAN_CALL && span_length_ns(span) < PROFILE_BRIEF_NS;
}

static void put_span(struct buffer *out, const struct profile_span *span, uint64_t previous_end_ns)
{
    put_numbers(out, span->kind, span->subject, span->fiber, span->depth, span->waker_thread,
                zigzag(span->end_ns - previous_end_ns), span_length_ns(span), span->run_ns);
}

static void put_brief_call(struct buffer *columns, const struct profile_span *call,
                           const struct profile_span *previous)
{
    bool changes_fiber = call->fiber != previous->fiber;
    buffer_uleb(&columns[COLUMN_BRIEF_PATHS], zigzag((uint64_t)call->subject - previous->subject));
    buffer_uleb(&columns[COLUMN_BRIEF_DEPTHS],
                zigzag((uint64_t)call->depth - previous->depth) << 1 | changes_fiber);
    if (changes_fiber)
        buffer_uleb(&columns[COLUMN_BRIEF_DEPTHS], call->fiber);
    buffer_uleb(&columns[COLUMN_BRIEF_ENDS], zigzag(call->end_ns - previous->end_ns));
    buffer_uleb(&columns[COLUMN_BRIEF_LENGTHS], span_length_ns(call));
}

// Gives the earliest start among the spans and the slice itself.
static uint64_t put_spans(struct buffer *columns, const struct profile_activity *activity,
                          uint64_t slice_start_ns)
{
    uint64_t earliest_ns = slice_start_ns, previous_end_ns = slice_start_ns;
    size_t brief_calls = 0;
    vec_each (span, &activity->spans) {
        brief_calls += is_brief_call(span);
        earliest_ns = min_u64(earliest_ns, span->start_ns);
    }
    buffer_uleb(&columns[COLUMN_ACTIVITIES], brief_calls);
    buffer_uleb(&columns[COLUMN_SPANS], activity->spans.count - brief_calls);
    const struct profile_span *previous_call = &(struct profile_span){.end_ns = slice_start_ns};
    vec_each (span, &activity->spans) {
        if (is_brief_call(span)) {
            put_brief_call(columns, span, previous_call);
            previous_call = span;
        } else {
            put_span(&columns[COLUMN_SPANS], span, previous_end_ns);
            previous_end_ns = span->end_ns;
        }
    }
    return earliest_ns;
}

void slice_encode(struct buffer columns[FORMAT_COLUMNS], struct buffer *record,
                  const struct profile_slice *slice)
{
    size_t starts[FORMAT_COLUMNS];
    for (size_t id = 0; id < FORMAT_COLUMNS; id++)
        starts[id] = columns[id].count;

    struct buffer *out = &columns[COLUMN_ACTIVITIES];
    buffer_uleb(out, slice->concurrency_ns.count);
    put_number_array(out, slice->concurrency_ns.items, slice->concurrency_ns.count);
    buffer_uleb(out, slice->activities.count);
    uint64_t earliest_ns = slice->start_ns;
    vec_each (activity, &slice->activities) {
        put_numbers(out, activity->thread, activity->cpu_ns);
        put_costs(columns, activity);
        put_hidden_costs(&columns[COLUMN_HIDDEN_COSTS], activity);
        put_events(&columns[COLUMN_EVENTS], activity);
        earliest_ns = min_u64(earliest_ns, put_spans(columns, activity, slice->start_ns));
    }

    put_numbers(record, slice->snapshot, slice->frame_label, slice->start_ns,
                max_u64(slice->end_ns, slice->start_ns) - slice->start_ns,
                slice->start_ns - earliest_ns, FORMAT_COLUMNS - COLUMN_ACTIVITIES);
    for (size_t id = COLUMN_ACTIVITIES; id < FORMAT_COLUMNS; id++)
        buffer_uleb(record, columns[id].count - starts[id]);
}
