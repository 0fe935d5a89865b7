#include "analysis/tree_excerpt.h"

#include "analysis/tree_growth.h"
#include "base/sort.h"

#include <float.h>

enum {
    LISTED_SHARE = 4,   // One part in this many of the limit is for the children of the last node.
    FOUND_SHARE = 2,    // Likewise, for the nodes that lead to what was sought.
    OPENED_LEVELS = 16, // The page opens this much of the heaviest path.
    CLIMB_PASSES = 3,   // Bottom-up, the work stops after about this many passes over the tree...
    CLIMB_STEPS = 2000000, // ...and this many steps more.
};

// Shares of the last node are at most 1, so these come before all others.
#define WEIGHT_ON_ROUTE 3.0
#define WEIGHT_LISTED 2.0
#define WEIGHT_UNWANTED 0.0

// A branch's `mark` is one of these, or its place on a route that must be included. The trunk is
// place 0, and the path takes the places that follow it.
#define MARK_OFF_ROUTE UINT32_MAX
#define MARK_HEAVIEST (UINT32_MAX - 1)

struct steering {
    const struct excerpt_request *request;
    struct table next_place; // By place and function.
    uint32_t last_place;     // Of the path.
    double whole_ns;         // The time of the path's last node.
    uint64_t steps_left;
    size_t listed, levels_to_open;
};

static uint64_t time_of(const struct excerpt_request *request, const struct cost *cost)
{
    return request->bottom_up ? metric_own(request->metric, cost)
                              : metric_below_ns(request->metric, cost);
}

static uint32_t add_step(struct steering *steering, uint32_t place, uint32_t function)
{
    uint32_t *slot = table_slot(&steering->next_place, table_pair(place, function));
    if (!*slot)
        *slot = (uint32_t)steering->next_place.count;
    return *slot;
}

static void steer(void *context, const struct branch *parent, struct branch *children, size_t count)
{
    struct steering *steering = context;
    const struct excerpt_request *request = steering->request;
    bool is_above = parent->mark < steering->last_place;
    bool is_last = parent->mark == steering->last_place;
    if (is_last && parent->mark)
        steering->whole_ns = (double)max_u64(time_of(request, &parent->row.cost), 1);
    steering->steps_left -= min_u64(steering->steps_left, parent->count);

    size_t most_listed = request->limit / LISTED_SHARE;
    bool is_opened = is_last || parent->mark == MARK_HEAVIEST;
    bool is_listed = is_last || (is_opened && steering->listed + count <= most_listed);
    for (struct branch *child = children; child < children + count; child++) {
        uint32_t function = child->row.function;
        uint32_t place = table_get(&steering->next_place, table_pair(parent->mark, function));
        bool is_unsought_root =
            request->bottom_up && request->sought && !parent->mark && !request->sought[function];
        child->mark = place ? place : MARK_OFF_ROUTE;
        if (place)
            child->weight = WEIGHT_ON_ROUTE;
        else if (is_above || is_unsought_root)
            child->weight = WEIGHT_UNWANTED;
        else if (is_listed && steering->listed++ < most_listed)
            child->weight = WEIGHT_LISTED;
        else if (steering->steps_left)
            child->weight = (double)time_of(request, &child->row.cost) / steering->whole_ns;
        else
            child->weight = WEIGHT_UNWANTED;
    }
    if (is_opened && count && steering->levels_to_open) {
        steering->levels_to_open--;
        children->mark = MARK_HEAVIEST;
    }
}

struct found_node {
    uint64_t rank;
    uint32_t node;
};

static void add_route(struct steering *steering, const struct call_tree *tree, uint32_t node)
{
    struct stack innermost_first = {};
    for (; node; node = tree->nodes.items[node].parent)
        vec_push(&innermost_first, tree->nodes.items[node].function);
    for (uint32_t place = 0; innermost_first.count;)
        place = add_step(steering, place, innermost_first.items[--innermost_first.count]);
    vec_free(&innermost_first);
}

static uint64_t add_routes_to_sought(struct steering *steering, const struct call_tree *tree)
{
    const struct excerpt_request *request = steering->request;
    VEC(struct found_node) found = {};
    uint64_t sought_ns = 0;
    for (uint32_t i = 1, counted_until = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        if (!request->sought[node->function])
            continue;
        uint64_t ns = time_of(request, &node->cost);
        vec_push(&found, {~ns, i});
        if (i >= counted_until) {
            sought_ns += ns;
            counted_until = node->end;
        }
    }
    vec_sort_by_leading_u64(&found);
    // With a path, the page already has these routes from its question about the whole.
    for (size_t i = 0; i < found.count && !request->path.count &&
                       steering->next_place.count < request->limit / FOUND_SHARE;
         i++)
        add_route(steering, tree, found.items[i].node);
    vec_free(&found);
    return sought_ns;
}

uint64_t tree_excerpt_build(struct report *report, struct query *query,
                            const struct excerpt_request *request)
{
    const struct call_tree *tree = query_call_tree(query);
    uint64_t whole_ns = metric_below_ns(request->metric, &tree->nodes.items[0].cost);
    struct steering steering = {.request = request,
                                .whole_ns = (double)max_u64(whole_ns, 1),
                                .steps_left = CLIMB_PASSES * tree->nodes.count + CLIMB_STEPS};
    if (!request->bottom_up && !request->sought && !request->path.count)
        steering.levels_to_open = OPENED_LEVELS;
    vec_each (function, &request->path)
        steering.last_place = add_step(&steering, steering.last_place, *function);
    uint64_t sought_ns =
        request->sought && !request->bottom_up ? add_routes_to_sought(&steering, tree) : 0;

    struct view_options options = {.limit = request->limit + request->path.count + 1,
                                   .min_share = DBL_MIN,
                                   .steer = steer,
                                   .steering = &steering};
    struct error unused; // These views take every request.
    report_build(report, request->bottom_up ? &bottom_up_view : &top_down_view, query, &options,
                 &unused);
    table_free(&steering.next_place);
    return sought_ns;
}
