// Reading a thread's bank into the open sheets.
#include "live/hooks.h"
#include "os/clock.h"
#include "record/collecting/shares.h"
#include "record/collecting/state.h"

struct harvest {
    struct collector *collector;
    uint32_t thread;
};

static struct harvest harvest_of(struct collector *collector, const struct seat *seat)
{
    struct known_thread *thread = thread_with_serial(collector, seat->serial);
    return (struct harvest){collector,
                            collector->is_capturing ? thread_number(collector, thread) : 0};
}

static uint64_t ns_of(const struct harvest *harvest, uint64_t cycles)
{
    return timebase_duration(&harvest->collector->timebase, cycles);
}

static uint32_t time_path(struct catalog *catalog, uint32_t live_path)
{
    uint32_t path = catalog_path(catalog, live_path);
    return path ? catalog->written.items[path].target : 0;
}

static uint32_t region_path(struct catalog *catalog, uint32_t live_path)
{
    return live_path == LIVE_REGION_OF_SWITCHES ? SHARES_NO_PATH : time_path(catalog, live_path);
}

static void add_cost(const struct harvest *harvest, struct profile_cost cost)
{
    if (cost.calls || cost.self_ns || cost.max_ns)
        vec_each (sheet, &harvest->collector->targets)
            sheet_add_cost(*sheet, harvest->thread, &cost);
}

static void receive_share(void *context, uint32_t path, uint64_t ns, bool is_estimate)
{
    add_cost(context, (struct profile_cost){.path = path, .self_ns = ns, .estimated = is_estimate});
}

static void read_path_tally(const struct harvest *harvest, const struct live_tally *tally)
{
    struct catalog *catalog = &harvest->collector->catalog;
    if (tally->region)
        shares_add_region(harvest->collector->shares, region_path(catalog, tally->path),
                          ns_of(harvest, tally->region), tally->count);
    if (tally->count)
        add_cost(harvest, (struct profile_cost){.path = catalog_path(catalog, tally->path),
                                                .calls = tally->count});
    if (tally->own || tally->longest)
        add_cost(harvest,
                 (struct profile_cost){.path = time_path(catalog, tally->path),
                                       .self_ns = ns_of(harvest, tally->own),
                                       .wait_ns = ns_of(harvest, min_u64(tally->wait, tally->own)),
                                       .min_ns = ns_of(harvest, tally->shortest),
                                       .max_ns = ns_of(harvest, tally->longest)});
}

static void read_tally(const struct harvest *harvest, struct live_tally tally)
{
    struct collector *collector = harvest->collector;
    struct catalog *catalog = &collector->catalog;
    uint32_t function;
    switch (tally.kind) {
    case LIVE_TALLY_PATH:
        read_path_tally(harvest, &tally);
        break;
    case LIVE_TALLY_LOOSE_CALL:
        add_cost(harvest,
                 (struct profile_cost){.path = catalog_call(catalog, tally.path, tally.other),
                                       .calls = tally.count});
        break;
    case LIVE_TALLY_SAMPLE:
        if (tally.count)
            shares_add_samples(collector->shares, region_path(catalog, tally.other),
                               time_path(catalog, tally.path), tally.count);
        break;
    case LIVE_TALLY_GLIMPSE:
        shares_add_glimpses(collector->shares, time_path(catalog, tally.path), tally.other,
                            tally.count);
        break;
    case LIVE_TALLY_HIDDEN:
        function = catalog_function(catalog, tally.other);
        vec_each (sheet, &collector->targets)
            if (function)
                sheet_add_hidden(*sheet, harvest->thread,
                                 (struct profile_hidden_cost){function, ns_of(harvest, tally.own),
                                                              ns_of(harvest, tally.wait)});
        break;
    case LIVE_TALLY_FIBER:
        vec_each (sheet, &collector->targets)
            sheet_add_fiber(*sheet, harvest->thread,
                            (struct profile_fiber_cost){catalog_function(catalog, tally.other),
                                                        time_path(catalog, tally.path),
                                                        tally.fibers_begun, tally.count,
                                                        ns_of(harvest, tally.suspended)});
        break;
    default:
        break;
    }
}

struct profile_span span_between(const struct collector *collector, enum profile_span_kind kind,
                                 uint64_t start, uint64_t end)
{
    uint64_t end_ns =
        max_u64(timebase_moment(&collector->timebase, end), collector->slice.slice.start_ns);
    uint64_t length = timebase_duration(&collector->timebase, stamps_between(start, end));
    uint64_t start_ns = max_u64(stamps_between(length, end_ns), collector->snapshot_start_ns);
    return (struct profile_span){
        .kind = kind, .start_ns = min_u64(start_ns, end_ns), .end_ns = end_ns};
}

static void add_timeline_span(const struct harvest *harvest, const struct live_event *event)
{
    struct collector *collector = harvest->collector;
    bool is_call = event->kind == LIVE_EVENT_CALL;
    struct profile_span span = span_between(
        collector, is_call ? PROFILE_SPAN_CALL : PROFILE_SPAN_FIBER, event->start, event->stamp);
    span.subject = is_call ? time_path(&collector->catalog, event->subject)
                           : catalog_function(&collector->catalog, event->subject);
    span.fiber = event->fiber;
    span.depth = is_call ? event->depth : 0;
    if (span.subject || !is_call)
        sheet_add_span(&collector->slice, harvest->thread, span,
                       collector->session->options->records_every_call);
}

void harvest_slots(struct collector *collector, struct seat *seat, unsigned bank_index)
{
    struct harvest harvest = harvest_of(collector, seat);
    const struct live_bank *bank = &seat->live->banks[bank_index];
    const struct live_paths *paths = &collector->session->shared->paths;
    size_t count = min_u64(live_load(&bank->used_slot_count), LIVE_MAX_USED_SLOTS);
    vec_extend_to(&seat->slot_calls[bank_index], count);
    uint64_t *earlier = seat->slot_calls[bank_index].items;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = bank->used_slots[i] % LIVE_TABLE_SLOTS;
        struct live_slot slot = bank->slots[place];
        uint64_t calls = stamps_between(earlier[i], slot.calls);
        earlier[i] = slot.calls;
        if (!calls || !collector->is_capturing)
            continue;
        uint32_t row = (place - live_callee_slot(slot.function)) / LIVE_ROW_SLOTS % LIVE_MAX_ROWS;
        uint32_t edge = catalog_call(&collector->catalog, paths->row_paths[row], slot.function);
        add_cost(&harvest, (struct profile_cost){.path = edge, .calls = calls});
        if (edge)
            shares_add_untimed_calls(collector->shares, edge, calls);
    }
}

static void read_logs(struct collector *collector, const struct seat *seat, struct live_bank *bank)
{
    struct harvest harvest = harvest_of(collector, seat);
    uint32_t tallies = (uint32_t)min_u64(bank->tally_count, LIVE_MAX_TALLIES);
    uint32_t events = (uint32_t)min_u64(bank->event_count, LIVE_MAX_EVENTS);
    for (uint32_t i = bank->tallies_read; i < tallies && collector->is_capturing; i++)
        read_tally(&harvest, bank->tallies[i]);
    for (uint32_t i = bank->events_read; i < events; i++) {
        struct live_event event = bank->events[i];
        if (event.kind > LIVE_EVENT_FIBER_RUN && event.kind < LIVE_EVENT_KINDS)
            vec_push(&collector->events, (struct pending_event){event.stamp, seat->serial, event});
        else if (event.kind <= LIVE_EVENT_FIBER_RUN && collector->is_capturing)
            add_timeline_span(&harvest, &event);
    }
    bank->tallies_read = tallies;
    bank->events_read = events;
}

void harvest_bank(struct collector *collector, struct seat *seat, unsigned bank, bool is_whole)
{
    harvest_slots(collector, seat, bank);
    if (is_whole)
        read_logs(collector, seat, &seat->live->banks[bank]);
    struct harvest harvest = harvest_of(collector, seat);
    if (collector->is_capturing)
        shares_give_out(collector->shares, time_path(&collector->catalog, seat->position.path),
                        receive_share, &harvest);
}

// Calls that the hooks pushed inline are in no bank, so a thread that has stayed inside one is
// found by its frames.
void harvest_look_at_frames(struct collector *collector, struct seat *seat)
{
    enum { FRAMES = 32 };
    struct host_process *process = thread_with_serial(collector, seat->serial)->process->host;
    struct live_paths *paths = &collector->session->shared->paths;
    uint32_t state = live_load(&seat->live->epoch_and_bank), functions[FRAMES];
    uint64_t top;
    if (!host_process_read(process, seat->live->hook_state_address, &top, sizeof top))
        return;
    struct live_frame frame;
    for (size_t depth = 0; depth < FRAMES && host_process_read(process, top - depth * sizeof frame,
                                                               &frame, sizeof frame);
         depth++) {
        uint32_t live_path = frame.sp & 1
                                 ? frame.path
                                 : paths->row_paths[frame.row / LIVE_ROW_BYTES % LIVE_MAX_ROWS];
        functions[depth] = live_key_number(live_path_at(paths, live_path)->key);
        if (!(frame.sp & 1) && live_path_at(paths, live_path)->parent == LIVE_PATH_UNPLACED)
            continue;
        if (live_load(&seat->live->epoch_and_bank) != state)
            return; // It has moved on.
        seat->seen_path = time_path(&collector->catalog, live_path);
        while (depth--)
            seat->seen_path = catalog_child(&collector->catalog, seat->seen_path, functions[depth]);
        seat->seen_state = state + 1;
        seat->seen_stamp = seat->live->banks[state & 1].position.stamp;
        return;
    }
}

uint32_t harvest_present_path(struct collector *collector, const struct seat *seat)
{
    bool is_seen = seat->seen_state == live_load(&seat->live->epoch_and_bank) + 1 &&
                   seat->seen_stamp == seat->position.stamp;
    return is_seen ? seat->seen_path : time_path(&collector->catalog, seat->position.path);
}

void harvest_tail(struct collector *collector, struct seat *seat, uint64_t until)
{
    const struct known_thread *thread = thread_with_serial(collector, seat->serial);
    struct harvest harvest = harvest_of(collector, seat);
    uint64_t ns =
        ns_of(&harvest, stamps_between(max_u64(seat->position.stamp, seat->charged_until), until));
    seat->charged_until = max_u64(seat->charged_until, until);
    if (!ns || !collector->is_capturing || seat->position.path == LIVE_PATH_IN_WEFT)
        return;
    if (!thread->is_waiting && ns > NS_PER_MS && seat->scanned_state)
        harvest_look_at_frames(collector, seat);
    add_cost(&harvest, (struct profile_cost){.path = harvest_present_path(collector, seat),
                                             .self_ns = ns,
                                             .wait_ns = thread->is_blocked ? ns : 0});
}

void harvest_open_calls(struct collector *collector, const struct seat *seat)
{
    struct harvest harvest = harvest_of(collector, seat);
    const struct live_position *position = &seat->position;
    struct live_event event = {
        .kind = LIVE_EVENT_CALL, .fiber = position->fiber, .stamp = seat->charged_until};
    uint64_t shortest = collector->session->options->records_every_call
                            ? 0
                            : (uint64_t)LIVE_TIMELINE_TICKS * collector->clock->tick_cycles;
    for (uint32_t depth = (uint32_t)min_u64(position->open_call_count, LIVE_TIMELINE_DEPTH);
         depth--;) {
        struct live_open_call call = seat->live->banks[seat->closed_bank].open_calls[depth];
        event.subject = call.path;
        event.start = call.start;
        event.depth = depth;
        if (stamps_between(call.start, event.stamp) >= shortest)
            add_timeline_span(&harvest, &event);
    }
    event.kind = LIVE_EVENT_FIBER_RUN;
    event.subject = position->fiber_entry;
    event.start = position->fiber_since;
    if (position->fiber)
        add_timeline_span(&harvest, &event);
}
