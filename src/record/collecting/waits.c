#include "record/collecting/waits.h"

#include "os/clock.h"
#include "record/collecting/objects.h"

struct open_wait {
    uint64_t stack, start;
    struct live_object object; // Its kind is LIVE_WAIT_NONE in a free place.
    uint32_t serial, live_path, fiber;
    uint32_t ticket, holder_tid;
    uint32_t next_block; // Means something only until it is certain.
    bool is_certain, is_parked, was_parked;
    bool is_in_a_slice;
};

struct waits {
    VEC(struct open_wait) open;
    VEC(uint32_t) free_places;
    struct table by_stack;
    struct objects objects;
    uint32_t last_ticket;
    size_t living_threads, running_threads;
    uint64_t counted_until;
};

struct waits *waits_new(void)
{
    return memory_zeroed(1, sizeof(struct waits));
}

void waits_free(struct waits *waits)
{
    vec_free(&waits->open);
    vec_free(&waits->free_places);
    table_free(&waits->by_stack);
    objects_deinit(&waits->objects);
    free(waits);
}

uint64_t stack_key(const struct collector *collector, uint32_t serial, uint32_t fiber)
{
    return fiber ? table_pair(thread_with_serial(collector, serial)->process->serial, fiber)
                 : serial;
}

static struct open_wait *find_wait(const struct waits *waits, uint64_t stack)
{
    uint32_t place = table_get(&waits->by_stack, stack);
    return place ? &waits->open.items[place - 1] : nullptr;
}

static void count_until(struct collector *collector, uint64_t stamp)
{
    struct waits *waits = collector->waits;
    if (stamp <= waits->counted_until)
        return;
    vec_each (sheet, &collector->targets) {
        uint64_t cycles =
            stamps_between(max_u64(waits->counted_until, (*sheet)->start_stamp), stamp);
        if (cycles && waits->living_threads)
            sheet_add_concurrency(*sheet, waits->running_threads,
                                  timebase_duration(&collector->timebase, cycles));
    }
    waits->counted_until = stamp;
}

static void set_thread(struct collector *collector, struct known_thread *thread, uint64_t stamp,
                       bool is_counted, bool is_waiting)
{
    struct waits *waits = collector->waits;
    count_until(collector, stamp);
    waits->living_threads += (size_t)(is_counted - thread->is_counted);
    waits->running_threads +=
        (size_t)((is_counted && !is_waiting) - (thread->is_counted && !thread->is_waiting));
    thread->is_counted = is_counted;
    thread->is_waiting = is_waiting;
    thread->is_blocked = false;
}

static void set_waiting(struct collector *collector, uint32_t serial, uint64_t stamp,
                        bool is_waiting)
{
    struct known_thread *thread = thread_with_serial(collector, serial);
    set_thread(collector, thread, stamp, thread->is_counted, is_waiting);
}

static struct profile_wait_cost cost_of(struct collector *collector, const struct open_wait *wait)
{
    struct known_thread *thread = thread_with_serial(collector, wait->serial);
    uint32_t path = catalog_path(&collector->catalog, wait->live_path);
    return (struct profile_wait_cost){
        .object = objects_number(&collector->waits->objects, collector, thread->process,
                                 wait->object, path),
        .waiter_path = path,
        .ticket = wait->ticket,
        .parked = wait->was_parked,
    };
}

static void add_to_sheet(struct collector *collector, struct sheet *sheet,
                         const struct open_wait *wait, struct profile_wait_cost cost, uint64_t end)
{
    // One that was still in doubt when its own slice ended is counted in the next.
    bool is_owed = sheet == &collector->slice && !wait->is_in_a_slice;
    bool began_inside =
        wait->start >= (is_owed ? collector->snapshot_start_stamp : sheet->start_stamp);
    uint64_t cycles = stamps_between(max_u64(wait->start, sheet->start_stamp), end);
    cost.begun = began_inside && !(wait->object.flags & LIVE_WAIT_RESUMED);
    cost.carried = !began_inside;
    cost.wait_ns = timebase_duration(&collector->timebase, cycles);
    if (cycles)
        sheet_add_wait(sheet, thread_number(collector, thread_with_serial(collector, wait->serial)),
                       cost);
}

static void add_span(struct collector *collector, const struct open_wait *wait,
                     struct profile_wait_cost cost, uint64_t end)
{
    struct profile_span span = span_between(collector, PROFILE_SPAN_WAIT, wait->start, end);
    span.subject = cost.object;
    span.fiber = wait->fiber;
    span.depth = wait->was_parked;
    span.waker_thread = cost.waker_thread;
    sheet_add_span(&collector->slice,
                   thread_number(collector, thread_with_serial(collector, wait->serial)), span,
                   collector->session->options->records_every_call);
}

static void record_end(struct collector *collector, const struct open_wait *wait, uint64_t end,
                       struct live_waker waker)
{
    struct known_thread *waker_thread = thread_with_serial(collector, waker.thread);
    if (!collector->is_capturing && !(wait->ticket && waker_thread))
        return;
    struct profile_wait_cost cost = cost_of(collector, wait);
    if (waker_thread) {
        cost.waker_thread = thread_number(collector, waker_thread);
        cost.waker_path = catalog_path(&collector->catalog, waker.path);
        if (wait->ticket)
            profile_write_late_waker(
                collector->session->writer,
                &(struct profile_late_waker){wait->ticket, cost.waker_path, cost.waker_thread});
    }
    vec_each (sheet, &collector->targets)
        add_to_sheet(collector, *sheet, wait, cost, end);
    if (collector->is_capturing && end > wait->start)
        add_span(collector, wait, cost, end);
}

// With no `waker`, it was no wait after all.
static void end_wait(struct collector *collector, struct open_wait *wait, uint64_t end,
                     const struct live_waker *waker)
{
    struct waits *waits = collector->waits;
    if (!wait->is_parked)
        set_waiting(collector, wait->serial, end, false);
    if (waker)
        record_end(collector, wait, end, *waker);
    wait->object.kind = LIVE_WAIT_NONE;
    table_remove(&waits->by_stack, wait->stack);
    vec_push(&waits->free_places, (uint32_t)(wait - waits->open.items));
}

static void begin_wait(struct collector *collector, uint32_t serial, uint64_t stack,
                       const struct live_event *event)
{
    struct waits *waits = collector->waits;
    if (event->object.kind == LIVE_WAIT_NONE || event->object.kind >= LIVE_WAIT_KINDS)
        return;
    uint32_t place = waits->free_places.count ? waits->free_places.items[--waits->free_places.count]
                                              : (uint32_t)waits->open.count;
    vec_extend_to(&waits->open, place + 1);
    waits->open.items[place] = (struct open_wait){
        stack,
        event->stamp,
        event->object,
        serial,
        event->subject,
        event->fiber,
        .holder_tid = event->object.flags & LIVE_WAIT_MANAGED ? event->holder_tid : 0,
        .next_block = event->next_block,
        .is_certain = !(event->object.flags & LIVE_WAIT_MAY_NOT_BLOCK)};
    *table_slot(&waits->by_stack, stack) = place + 1;
    set_waiting(collector, serial, event->stamp, true);
}

static void end_thread(struct collector *collector, uint32_t serial, uint64_t stamp)
{
    struct known_thread *thread = thread_with_serial(collector, serial);
    if (thread->is_waiting || !thread->process->thread_count)
        vec_each (wait, &collector->waits->open)
            if (wait->object.kind &&
                (wait->is_parked
                     ? thread_with_serial(collector, wait->serial)->process == thread->process &&
                           !thread->process->thread_count
                     : wait->serial == serial))
                end_wait(collector, wait, stamp, &(struct live_waker){});
    set_thread(collector, thread, stamp, false, false);
    thread->has_ended = true;
}

void waits_replay(struct collector *collector, uint32_t serial, const struct live_event *event)
{
    struct known_thread *thread = thread_with_serial(collector, serial);
    uint64_t stack = stack_key(collector, serial, event->fiber);
    struct open_wait *wait = find_wait(collector->waits, stack);
    switch (event->kind) {
    case EVENT_THREAD_BEGIN:
        set_thread(collector, thread, event->stamp, true, false);
        break;
    case EVENT_THREAD_END:
        end_thread(collector, serial, event->stamp);
        break;
    case LIVE_EVENT_WAIT_BEGIN:
        if (wait)
            end_wait(collector, wait, event->stamp, &(struct live_waker){});
        begin_wait(collector, serial, stack, event);
        break;
    case LIVE_EVENT_WAIT_END:
    case LIVE_EVENT_WAIT_CANCEL:
        if (wait)
            end_wait(collector, wait, event->stamp,
                     event->kind == LIVE_EVENT_WAIT_END ? &event->waker : nullptr);
        break;
    case LIVE_EVENT_WAIT_PARK:
    case LIVE_EVENT_WAIT_UNPARK:
        if (!wait)
            break;
        wait->serial = serial;
        wait->was_parked = true;
        wait->is_parked = event->kind == LIVE_EVENT_WAIT_PARK;
        set_waiting(collector, serial, event->stamp, !wait->is_parked);
        break;
    case LIVE_EVENT_STEP_ASIDE:
    case LIVE_EVENT_STEP_BACK:
        if (!thread->has_ended)
            set_thread(collector, thread, event->stamp, event->kind == LIVE_EVENT_STEP_BACK,
                       thread->is_waiting);
        break;
    case LIVE_EVENT_OBJECT_NAME:
        objects_give_name(
            &collector->waits->objects, collector, thread->process,
            (struct live_object){event->object.address, event->object.generation, 0, 0},
            event->subject);
        break;
    default:
        break;
    }
}

// It may have woken between the cut and now.
static bool has_blocked(const struct open_wait *wait, const struct known_thread *thread)
{
    uint32_t pid = thread->process->pid;
    struct host_thread_facts facts;
    return !host_describe_thread(pid, thread->tid, &facts) || facts.is_blocked ||
           (wait->next_block && host_count_blocks(pid, thread->tid) >= wait->next_block);
}

void waits_reach_cut(struct collector *collector, uint64_t stamp)
{
    count_until(collector, stamp);
    vec_each (wait, &collector->waits->open) {
        if (!wait->object.kind || wait->is_parked)
            continue;
        struct known_thread *thread = thread_with_serial(collector, wait->serial);
        uint64_t age_ns =
            timebase_duration(&collector->timebase, stamps_between(wait->start, stamp));
        if (!wait->is_certain && age_ns > 50 * NS_PER_US)
            wait->is_certain = has_blocked(wait, thread);
        thread->is_blocked = wait->is_certain;
    }
}

// It is read while the process lives, since it may be asked for after a kill.
static void find_holder(struct open_wait *wait, const struct tracked_process *process)
{
    if (process->host && !process->is_gone && !(wait->object.flags & LIVE_WAIT_MANAGED)) {
        uint32_t tid = host_lock_holder(process->host, wait->object);
        wait->holder_tid =
            tid || !host_process_is_gone(process->host, process->pid) ? tid : wait->holder_tid;
    }
}

void waits_close_sheet(struct collector *collector, struct sheet *sheet, bool ends_snapshot)
{
    struct waits *waits = collector->waits;
    vec_each (wait, &waits->open) {
        if (!wait->object.kind || !wait->is_certain)
            continue;
        const struct tracked_process *process =
            thread_with_serial(collector, wait->serial)->process;
        uint64_t end = min_u64(collector->timebase.cut_stamp,
                               process->end_stamp ? process->end_stamp : UINT64_MAX);
        if (sheet == &collector->slice)
            find_holder(wait, process);
        if (!collector->is_capturing)
            continue;
        if (!wait->ticket)
            wait->ticket = ++waits->last_ticket;
        struct profile_wait_cost cost = cost_of(collector, wait);
        objects_name_descriptor(&waits->objects, collector, process, wait->object, cost.object);
        add_to_sheet(collector, sheet, wait, cost, end);
        wait->is_in_a_slice |= sheet == &collector->slice && end > wait->start;
        if (ends_snapshot)
            add_span(collector, wait, cost, end);
    }
}

void waits_describe(struct collector *collector, struct profile_thread_state *states, size_t count)
{
    struct table places = {}, serials_by_tid = {};
    for (size_t i = 0; i < count; i++)
        *table_slot(&places, states[i].thread) = (uint32_t)i + 1;
    vec_each (seat, &collector->seats)
        if (seat->serial)
            *table_slot(&serials_by_tid, thread_with_serial(collector, seat->serial)->tid) =
                seat->serial;
    vec_each (wait, &collector->waits->open) {
        if (!wait->object.kind || wait->is_parked || !wait->is_certain)
            continue;
        const struct known_thread *waiter = thread_with_serial(collector, wait->serial);
        uint32_t place = table_get(&places, waiter->number);
        if (!place)
            continue;
        struct profile_thread_state *state = &states[place - 1];
        state->object = cost_of(collector, wait).object;
        state->waited_ns = timebase_duration(
            &collector->timebase, stamps_between(wait->start, collector->timebase.cut_stamp));
        find_holder(wait, waiter->process);
        struct known_thread *holder =
            thread_with_serial(collector, table_get(&serials_by_tid, wait->holder_tid));
        if (holder)
            state->holder_thread = thread_number(collector, holder);
    }
    table_free(&places);
    table_free(&serials_by_tid);
}
