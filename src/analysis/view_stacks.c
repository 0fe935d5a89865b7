// Where each thread stands, and the deadlocks among them.
#include "analysis/view_parts.h"
#include "base/text.h"

enum { NO_STATE = 0, MAX_CYCLE_NAMED = 16 };

// A live program's states come over a socket, and may name what the file does not hold yet.
static uint32_t known(uint32_t number, size_t table_count)
{
    return number < table_count ? number : 0;
}

static struct state_row row_of_state(struct report *report,
                                     const struct profile_thread_state *state)
{
    const struct profile *profile = report->query->profile;
    const struct profile_thread *thread =
        &profile->threads.items[known(state->thread, profile->threads.count)];
    struct state_row row = {
        .pid = profile->processes.items[thread->process].pid,
        .tid = thread->tid,
        .name = thread->name,
        .path = known(state->path, profile->paths.count),
    };
    uint32_t object = known(state->object, profile->objects.count);
    uint32_t holder = known(state->holder_thread, profile->threads.count);
    if (!object)
        return row;
    row.object = analysis_object_name(report->query->analysis, &report->arena, object, row.path);
    row.kind = profile->objects.items[object].kind;
    row.waited_ns = state->waited_ns;
    row.holder = holder ? profile->threads.items[holder].name : nullptr;
    row.holder_tid = profile->threads.items[holder].tid;
    return row;
}

// `next` gives, for each row from 1, the row of the thread that it waits for.
static void note_cycle(struct report *report, struct state_row *rows, const uint32_t *next,
                       uint32_t start)
{
    struct buffer text = {};
    uint32_t at = start, length = 0;
    do {
        struct state_row *row = &rows[at - 1];
        row->deadlocked = true;
        if (length++ < MAX_CYCLE_NAMED)
            buffer_printf(&text, "%sthread %u (%s) waits for %s, held by %s%u (%s)",
                          at == start ? "" : "; ", (unsigned)row->tid, row->name, row->object,
                          next[at] == at ? "itself, thread " : "thread ", (unsigned)row->holder_tid,
                          row->holder);
        at = next[at];
    } while (at != start);
    if (length > MAX_CYCLE_NAMED)
        buffer_printf(&text, "; and so on through %u threads", (unsigned)length);
    report_note(report, "Deadlock: %s.", text_of(&text));
    vec_free(&text);
}

// Each thread waits for at most one other, so a walk that meets its own trail has found a cycle.
static void find_deadlocks(struct report *report, struct state_row *rows,
                           const struct profile_thread_state *states, uint32_t count)
{
    struct table row_of_thread = {};
    for (uint32_t i = 0; i < count; i++)
        *table_slot(&row_of_thread, states[i].thread) = i + 1;
    uint32_t *next = memory_zeroed(count + 1, sizeof *next);
    uint32_t *trail = memory_zeroed(count + 1, sizeof *trail);
    for (uint32_t i = 0; i < count; i++)
        next[i + 1] =
            rows[i].holder ? table_get(&row_of_thread, states[i].holder_thread) : NO_STATE;
    for (uint32_t start = 1; start <= count; start++) {
        uint32_t at = start;
        for (; at != NO_STATE && !trail[at]; at = next[at])
            trail[at] = start;
        if (trail[at] == start)
            note_cycle(report, rows, next, at);
    }
    free(next);
    free(trail);
    table_free(&row_of_thread);
}

// Gives the selected threads' rows, the deadlocked first, which the caller frees.
static struct row_list describe_states(struct report *report,
                                       const struct profile_thread_state *states, size_t count)
{
    struct state_row *all = memory_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = row_of_state(report, &states[i]);
    find_deadlocks(report, all, states, (uint32_t)count);
    VEC(struct state_row) rows = {};
    for (int deadlocked = 1; deadlocked >= 0; deadlocked--)
        for (size_t i = 0; i < count; i++)
            if (all[i].deadlocked == deadlocked &&
                query_has_thread(report->query,
                                 known(states[i].thread, report->query->profile->threads.count)))
                vec_push(&rows, all[i]);
    free(all);
    return (struct row_list){rows.items, rows.count};
}

void report_interrupted_threads(struct report *report)
{
    const struct profile_end *end = &report->query->profile->end;

    struct row_list rows = describe_states(report, end->interrupted.items, end->interrupted.count);
    report->thread_states =
        move_to_arena(&report->arena, (void *)rows.items, rows.count, sizeof(struct state_row));
}

void report_build_stacks(struct report *report, struct query *query,
                         const struct profile_thread_state *states, size_t count)
{
    *report = (struct report){.view = &stacks_view, .query = query};
    report->rows = describe_states(report, states, count);
}

static bool build_stacks(struct report *report, struct error *)
{
    const struct profile_end *end = &report->query->profile->end;
    report->rows = describe_states(report, end->interrupted.items, end->interrupted.count);
    return true;
}

static const struct column state_columns[] = {
    COLUMN("pid", NUMBER, state_row, pid),
    COLUMN("tid", NUMBER, state_row, tid),
    COLUMN("name", TEXT, state_row, name),
    COLUMN("stack", STACK, state_row, path),
    COLUMN("object", TEXT, state_row, object),
    COLUMN("kind", TEXT, state_row, kind),
    COLUMN("waited_ns", NS, state_row, waited_ns),
    COLUMN("holder_tid", OPTIONAL, state_row, holder_tid),
    COLUMN("holder", TEXT, state_row, holder),
    COLUMN("deadlocked", FLAG, state_row, deadlocked),
    {},
};

const struct view stacks_view = {
    .name = "stacks",
    .row_type = {sizeof(struct state_row), state_columns},
    .why_empty =
        "Threads' stacks are kept only when Ctrl-C or a signal ends the run. For a program "
        "that is still running, use `weft ctl status`.",
    .build = build_stacks,
};
