#include "runtime/paths.h"

static bool is_marker(uint32_t path)
{
    return path < LIVE_FIRST_PATH || path_at(path)->key >= LIVE_KEY_TASK;
}

// Recursion folds into an ancestor only if no function drops off the path, which keeps every total
// exact: a > b > a > b folds into a > b, but a > b > a stays. Past the budget any ancestor will do,
// and what drops off is accounted for as hidden time. A tail loop always folds.
static void find_fold(struct live_path *path)
{
    bool may_drop = (path->flags & LIVE_PATH_LATE) || path->key >= LIVE_KEY_TAIL_LOOP;
    bool has_dropped = false;
    for (uint32_t ancestor = path->parent; !is_marker(ancestor);) {
        const struct live_path *above = path_at(ancestor);
        if (above->key == live_key_number(path->key)) {
            if (may_drop || !has_dropped)
                path->target = ancestor;
            path->flags |= LIVE_PATH_REPEATS;
            return;
        }
        has_dropped |= !(above->flags & LIVE_PATH_REPEATS);
        if (above->parent >= ancestor)
            return;
        ancestor = above->parent;
    }
}

uint32_t path_add(uint32_t parent, uint32_t key, uint32_t budget)
{
    struct live_paths *paths = &process.shared->paths;
    if (paths->count >= budget)
        return 0;
    uint32_t number = live_add(&paths->count, 1);
    if (number >= LIVE_MAX_PATHS)
        return 0;
    struct live_path *path = path_at(number);
    *path = (struct live_path){.parent = parent, .key = key, .target = number};
    if (number >= LIVE_EAGER_PATHS)
        path->flags = LIVE_PATH_LATE;
    if (key < LIVE_KEY_TASK)
        find_fold(path);
    uint32_t *bucket = live_path_bucket(paths, parent, key);
    path->next = live_load(bucket);
    do {
        uint32_t rival = live_path_search(paths, path->next, parent, key);
        if (rival)
            return rival;
    } while (!live_replace(bucket, &path->next, number));
    return number;
}

uint32_t path_unplaced(uint32_t function)
{
    uint32_t path = path_child(LIVE_PATH_UNPLACED, function, LIVE_MAX_PATHS);
    return path ? path : LIVE_PATH_UNPLACED;
}

uint32_t path_for_time(uint32_t parent, uint32_t function)
{
    uint32_t edge = path_is_unplaced(parent) ? 0 : path_child(parent, function, LIVE_SAMPLED_PATHS);
    return edge ? path_at(edge)->target : path_unplaced(function);
}

uint32_t path_row(uint32_t number)
{
    struct live_paths *paths = &process.shared->paths;
    struct live_path *path = path_at(number);
    uint32_t row = live_load(&path->row);
    uint32_t limit = path_is_unplaced(number) ? MAPPED_ROWS : MAPPED_PLACED_ROWS;
    if (!row && paths->row_count < limit) {
        uint32_t fresh = live_add(&paths->row_count, 1);
        if (fresh >= LIVE_MAX_ROWS)
            return 0;
        paths->row_paths[fresh] = number;
        live_replace(&path->row, &row, fresh);
    }
    return path_present_row(number);
}
