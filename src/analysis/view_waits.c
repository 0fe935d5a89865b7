// The locks and waits views.
#include "analysis/view_parts.h"

struct lock_rows {
    struct lock_row *items;
    size_t count, capacity;
};

static int contention_first(const void *left, const void *right)
{
    const struct lock_row *a = left, *b = right;
    return first_order(descending(b->idle, a->idle), descending(a->wait_ns, b->wait_ns),
                       descending(b->object, a->object), descending(b->waiter_path, a->waiter_path),
                       descending(b->waker_path, a->waker_path));
}

// One row for each wait cost, or with `by_object` one for each object.
static void collect_rows(struct report *report, bool by_object)
{
    struct query *query = report->query;
    const struct profile *profile = query->profile;
    struct lock_rows rows = {};
    uint32_t *first_row = memory_zeroed(profile->objects.count, sizeof *first_row); // Index + 1.
    // The longest come first, so an object's first row has its heaviest waiter.
    vec_each (wait, query_waits(query)) {
        const struct profile_object *object = &profile->objects.items[wait->object];
        struct lock_row *first =
            first_row[wait->object] ? &rows.items[first_row[wait->object] - 1] : nullptr;
        if (first && by_object) {
            first->waits += wait->waits;
            first->wait_ns += wait->wait_ns;
            first->parked |= wait->parked;
            continue;
        }
        vec_push(&rows, {.name = first ? first->name
                                       : analysis_object_name(query->analysis, &report->arena,
                                                              wait->object, wait->waiter_path),
                         .kind = object->kind,
                         .idle = object->idle,
                         .parked = wait->parked,
                         .object = wait->object,
                         .pid = profile->processes.items[object->process].pid,
                         .waiter_path = wait->waiter_path,
                         .waker_path = wait->has_waker ? wait->waker_path : PATH_UNKNOWN,
                         .waits = wait->waits,
                         .wait_ns = wait->wait_ns});
        if (!first_row[wait->object])
            first_row[wait->object] = (uint32_t)rows.count;
    }
    free(first_row);
    vec_sort(&rows, contention_first);
    report_take_rows(report, &rows);
}

static void note_what_is_missing(struct report *report)
{
    const struct lock_row *rows = report->rows.items;
    bool has_waker = false, has_stack = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        has_waker |= rows[i].waker_path != PATH_UNKNOWN;
        has_stack |= report->query->profile->paths.items[rows[i].waiter_path].function != 0;
    }
    if (!report->rows.count)
        return;
    if (rows[0].idle)
        report_note(report, "There was no contention: every wait was for work, time or input. Spin "
                            "locks of your own show only through weft_wait_begin in weft.h.");
    if (!has_stack)
        report_note(report,
                    "No wait has a stack, because none was inside an instrumented function; "
                    "`--view coverage` shows what was instrumented.");
    if (!has_waker && report->view == &waits_view)
        report_note(report,
                    "No waker is known: sleeps, timeouts and input have none in the program, "
                    "and a lock of your own names its waker only through weft_wake.");
}

static bool build_locks_or_waits(struct report *report, struct error *)
{
    collect_rows(report, report->view == &locks_view);
    note_what_is_missing(report);
    report_interrupted_threads(report);
    return true;
}

#define NOTHING_BLOCKED                                                                            \
    "No thread blocked in this selection; a lock that is free when taken is no wait. Spin locks "  \
    "and fiber locks of your own show only through weft_wait_begin and weft_wait_end in weft.h."

#define WAIT_COLUMNS(name_column)                                                                  \
    COLUMN(name_column, TEXT, lock_row, name), COLUMN("kind", TEXT, lock_row, kind),               \
        COLUMN("idle", FLAG, lock_row, idle), COLUMN("waits", COUNT, lock_row, waits),             \
        COLUMN("wait_ns", NS, lock_row, wait_ns), COLUMN("waiter", STACK, lock_row, waiter_path),  \
        COLUMN("waker", STACK, lock_row, waker_path), COLUMN("parked", FLAG, lock_row, parked),    \
        COLUMN("pid", NUMBER, lock_row, pid), COLUMN("object_id", NUMBER, lock_row, object)

static const struct column lock_columns[] = {WAIT_COLUMNS("name"), {}};
static const struct column wait_columns[] = {WAIT_COLUMNS("object"), {}};

const struct view locks_view = {
    .name = "locks",
    .row_type = {sizeof(struct lock_row), lock_columns},
    .why_empty = NOTHING_BLOCKED,
    .build = build_locks_or_waits,
};

const struct view waits_view = {
    .name = "waits",
    .row_type = {sizeof(struct lock_row), wait_columns},
    .why_empty = NOTHING_BLOCKED,
    .build = build_locks_or_waits,
};
