#include "analysis/engine.h"
#include "analysis/timeline.h"
#include "base/buffer.h"

struct wait_builder {
    struct wait_costs *waits;
    const struct path_place *places; // Paths with the same node have the same stack.
    uint32_t *object_of;
    struct table pairs;        // Numbers each waiter's and waker's stack that come together.
    struct table index_by_key; // Index + 1, by object and pair.
    struct table counted_tickets;
    bool has_slice;
    uint64_t previous_end_ns;
};

// What has no address, such as a sleep, is one object however many processes there are.
static uint32_t *merge_objects(const struct profile *profile)
{
    uint32_t *object_of = memory_zeroed(profile->objects.count, sizeof *object_of);
    VEC(uint32_t) firsts = {};
    struct interner kinds = {};
    struct buffer key = {};
    for (uint32_t i = 0; i < profile->objects.count; i++) {
        const struct profile_object *object = &profile->objects.items[i];
        object_of[i] = i;
        if (object->address || *object->symbol)
            continue;
        key.count = 0;
        buffer_text(&key, object->kind);
        buffer_text(&key, object->name);
        buffer_uleb(&key, object->idle);
        uint32_t number = interner_add(&kinds, buffer_view(&key));
        vec_extend_to(&firsts, number);
        uint32_t *first = &firsts.items[number - 1];
        object_of[i] = *first = *first ? *first : i;
    }
    vec_free(&key);
    interner_free(&kinds);
    vec_free(&firsts);
    return object_of;
}

static struct wait_cost *row_for(struct wait_builder *builder, const struct profile_wait_cost *wait)
{
    bool has_waker = wait->waker_thread || wait->waker_path;
    uint32_t waker_node = has_waker ? builder->places[wait->waker_path].node : 0;
    uint32_t *pair = table_slot(&builder->pairs,
                                table_pair(builder->places[wait->waiter_path].node, waker_node));
    if (!*pair)
        *pair = (uint32_t)builder->pairs.count;
    uint32_t object = builder->object_of[wait->object];
    uint32_t *slot = table_slot(&builder->index_by_key, table_pair(object, *pair));
    if (!*slot) {
        vec_push(builder->waits, {.object = object,
                                  .waiter_path = wait->waiter_path,
                                  .waker_path = wait->waker_path,
                                  .has_waker = has_waker});
        *slot = (uint32_t)builder->waits->count;
    }
    return &builder->waits->items[*slot - 1];
}

// A wait that was already open counts where a run of selected slices starts, unless its ticket
// shows that it was counted before the pause.
static uint64_t count_new_waits(struct wait_builder *builder, const struct profile_wait_cost *wait,
                                bool starts_run)
{
    bool was_counted = false;
    if (wait->ticket) {
        uint32_t *counted = table_slot(&builder->counted_tickets, wait->ticket);
        was_counted = *counted;
        *counted = true;
    }
    return wait->begun + (starts_run && !was_counted ? wait->carried : 0);
}

static void add_slice(void *context, const struct profile_slice *slice)
{
    struct wait_builder *builder = context;
    bool starts_run = !builder->has_slice || slice->start_ns != builder->previous_end_ns;
    builder->has_slice = true;
    builder->previous_end_ns = slice->end_ns;
    vec_each (activity, &slice->activities) {
        vec_each (wait, &activity->waits) {
            struct wait_cost *row = row_for(builder, wait);
            row->waits += count_new_waits(builder, wait, starts_run);
            row->wait_ns += wait->wait_ns;
            row->parked |= wait->parked;
        }
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct wait_cost *a = left, *b = right;
    return first_order(descending(a->wait_ns, b->wait_ns), descending(b->object, a->object),
                       descending(b->waiter_path, a->waiter_path),
                       descending(b->waker_path, a->waker_path));
}

const struct wait_costs *query_waits(struct query *query)
{
    if (query->has_waits)
        return &query->wait_costs;
    query->has_waits = true;
    if (query->profile->objects.count == 1)
        return &query->wait_costs;
    struct wait_builder builder = {
        .waits = &query->wait_costs,
        .places = analysis_whole_shape(query->analysis)->places, // Wakers may be on any path.
        .object_of = merge_objects(query->profile),
    };
    query_each_slice(query, PROFILE_EVENTS, add_slice, &builder);
    vec_sort(&query->wait_costs, longest_first);
    free(builder.object_of);
    table_free(&builder.pairs);
    table_free(&builder.index_by_key);
    table_free(&builder.counted_tickets);
    return &query->wait_costs;
}
