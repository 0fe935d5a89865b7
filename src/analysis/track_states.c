#include "analysis/track_states.h"

#include "base/sort.h"

void columns_add(struct track_column *columns, const struct tracks_request *request,
                 uint64_t start_ns, uint64_t end_ns, struct track_column shares)
{
    start_ns = max_u64(start_ns, request->start_ns);
    end_ns = min_u64(end_ns, request->end_ns);
    if (start_ns >= end_ns)
        return;
    double per_ns = request->columns / (double)(request->end_ns - request->start_ns);
    double left = (double)(start_ns - request->start_ns) * per_ns;
    double right = (double)(end_ns - request->start_ns) * per_ns;
    for (uint32_t column = (uint32_t)left; column < right && column < request->columns; column++) {
        double edge = column + 1 < right ? column + 1 : right;
        float width = (float)(edge - left);
        columns[column].running += shares.running * width;
        columns[column].waiting += shares.waiting * width;
        columns[column].contended += shares.contended * width;
        left = edge;
    }
}

static float share_left(uint64_t whole_ns, uint64_t placed_ns, uint64_t room_ns)
{
    uint64_t left_ns = whole_ns - min_u64(placed_ns, whole_ns);
    return room_ns ? (float)min_u64(left_ns, room_ns) / (float)room_ns : 0;
}

// `waits` to `end` are those that overlap the presence.
static void draw_between_waits(const struct presence *presence, const struct placed_wait *waits,
                               const struct placed_wait *end, const struct tracks_request *request,
                               struct track_column *columns)
{
    uint64_t placed_ns = 0, placed_contended_ns = 0;
    for (const struct placed_wait *wait = waits; wait < end; wait++) {
        uint64_t from_ns = max_u64(wait->start_ns, presence->start_ns);
        uint64_t ns = max_u64(min_u64(wait->end_ns, presence->end_ns), from_ns) - from_ns;
        placed_ns += ns;
        placed_contended_ns += wait->contended ? ns : 0;
    }
    uint64_t length_ns = presence->end_ns - presence->start_ns;
    uint64_t room_ns = length_ns - min_u64(placed_ns, length_ns);
    struct track_column shares = {
        .waiting = share_left(presence->wait_ns, placed_ns, room_ns),
        .contended = share_left(presence->contended_ns, placed_contended_ns, room_ns),
    };
    shares.running = 1 - shares.waiting;

    uint64_t at_ns = presence->start_ns;
    for (const struct placed_wait *wait = waits; wait < end; wait++) {
        columns_add(columns, request, at_ns, wait->start_ns, shares);
        at_ns = max_u64(at_ns, wait->end_ns);
    }
    columns_add(columns, request, at_ns, presence->end_ns, shares);
}

void track_states_draw(struct track_states *states, const struct tracks_request *request,
                       struct track_column *columns)
{
    vec_reserve(&states->waits, 1);
    vec_sort_by_leading_u64(&states->presences);
    vec_sort_by_leading_u64(&states->waits);
    vec_each (wait, &states->waits)
        columns_add(columns, request, wait->start_ns, wait->end_ns,
                    (struct track_column){.waiting = 1, .contended = wait->contended ? 1 : 0});

    const struct placed_wait *first = states->waits.items, *all_end = first + states->waits.count;
    vec_each (presence, &states->presences) {
        if (presence == &states->presences.items[states->presences.count - 1])
            presence->end_ns =
                min_u64(presence->end_ns,
                        max_u64(presence->start_ns + presence->present_ns, states->last_seen_ns));
        presence->start_ns = presence->end_ns - presence->present_ns;
        while (first < all_end && first->end_ns <= presence->start_ns)
            first++;
        const struct placed_wait *end = first;
        while (end < all_end && end->start_ns < presence->end_ns)
            end++;
        draw_between_waits(presence, first, end, request, columns);
    }
}

void track_states_free(struct track_states *states)
{
    vec_free(&states->presences);
    vec_free(&states->waits);
}
