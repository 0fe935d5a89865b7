// Which threads and processes there are.
#include "record/collecting/state.h"

struct known_thread *thread_with_serial(const struct collector *collector, uint32_t serial)
{
    uint32_t place = table_get(&collector->threads_by_serial, serial);
    return place ? &collector->threads.items[place - 1] : nullptr;
}

uint32_t process_number(struct collector *collector, struct tracked_process *process)
{
    struct profile_process record = {process->pid, process->parent_pid, process->name};
    if (!process->number)
        process->number = profile_write_process(collector->session->writer, &record);
    return process->number;
}

uint32_t thread_number(struct collector *collector, struct known_thread *thread)
{
    if (!thread->number) {
        struct profile_thread record = {process_number(collector, thread->process), thread->tid,
                                        thread->name, thread->start_ns};
        thread->number = profile_write_thread(collector->session->writer, &record);
    }
    return thread->number;
}

void thread_rename(struct collector *collector, struct known_thread *thread, const char *name)
{
    if (!*name || strncmp(thread->name, name, sizeof thread->name - 1) == 0)
        return;
    snprintf(thread->name, sizeof thread->name, "%s", name);
    if (thread->number)
        profile_write_thread_name(collector->session->writer, thread->number, name);
}

static struct tracked_process *process_of(struct collector *collector,
                                          const struct live_thread *live)
{
    uint32_t *place = table_slot(&collector->processes_by_serial, live->process_serial);
    if (!*place) {
        struct tracked_process *process = memory_zeroed(1, sizeof *process);
        *process =
            (struct tracked_process){live->process_serial, live->pid, live->parent_pid, live->image,
                                     .host = host_process_open(live, collector->session->identity)};
        snprintf(process->name, sizeof process->name, "%.*s", (int)sizeof live->process_name,
                 live->process_name);
        vec_push(&collector->processes, process);
        vec_push(&collector->running_processes, process);
        *place = (uint32_t)collector->processes.count;
    }
    return collector->processes.items[*place - 1];
}

static void add_event(struct collector *collector, uint32_t serial, uint32_t kind, uint64_t stamp)
{
    vec_push(&collector->events, (struct pending_event){stamp, serial, {.kind = kind}});
}

static void seat_thread(struct collector *collector, struct seat *seat)
{
    const struct live_thread *live = seat->live;
    struct known_thread thread = {process_of(collector, live), live->tid,
                                  .start_ns =
                                      timebase_moment(&collector->timebase, live->start_stamp)};
    memcpy(thread.name, thread.process->name, sizeof thread.name);
    thread.process->thread_count++;
    vec_push(&collector->threads, thread);
    seat->serial = live->serial;
    *table_slot(&collector->threads_by_serial, seat->serial) = (uint32_t)collector->threads.count;
    seat->charged_until = max_u64(live->start_stamp, collector->timebase.cut_stamp);
    seat->cpu_ns = live->start_cpu_ns;
    seat->may_have_run = true;
    seat->scanned_state = seat->seen_state = 0;
    seat->position = (struct live_position){};
    add_event(collector, seat->serial, EVENT_THREAD_BEGIN, live->start_stamp);
}

void threads_discover(struct collector *collector)
{
    const struct session *session = collector->session;
    for (uint32_t i = 0; (i = live_next_bit(session->shared->threads_taken, i)) < LIVE_MAX_THREADS;
         i++) {
        vec_extend_to(&collector->seats, i + 1);
        struct seat *seat = &collector->seats.items[i];
        if (seat->serial)
            continue;
        seat->live = host_memory_thread(session->memory, i);
        if (seat->live && live_load(&seat->live->state) != LIVE_THREAD_FREE && seat->live->serial)
            seat_thread(collector, seat);
    }
}

void process_mark_ending(const struct collector *collector, struct tracked_process *process)
{
    if (!process->end_stamp)
        process->end_stamp = live_stamp(collector->clock) | 1;
}

void process_mark_gone(const struct collector *collector, struct tracked_process *process)
{
    process_mark_ending(collector, process);
    process->is_gone = true;
}

void threads_notice_deaths(struct collector *collector)
{
    size_t kept = 0;
    vec_each (running, &collector->running_processes) {
        struct tracked_process *process = *running;
        // The launching thread tells of the program's own end, and of how it came.
        if (process->pid != collector->session->program_pid &&
            host_process_is_gone(process->host, process->pid))
            process_mark_gone(collector, process);
        if (!process->is_gone && process->thread_count) {
            collector->running_processes.items[kept++] = process;
            continue;
        }
        host_process_close(process->host);
        process->host = nullptr;
    }
    collector->running_processes.count = kept;
}

static void charge_cpu(struct collector *collector, struct seat *seat, uint64_t cpu_ns)
{
    if (cpu_ns > seat->cpu_ns && collector->is_capturing) {
        uint32_t thread = thread_number(collector, thread_with_serial(collector, seat->serial));
        sheet_activity(&collector->slice, thread)->cpu_ns += cpu_ns - seat->cpu_ns;
    }
    seat->cpu_ns = max_u64(seat->cpu_ns, cpu_ns);
}

static void adopt_system_name(struct collector *collector, struct known_thread *thread,
                              const char *name)
{
    if (!thread->has_given_name)
        thread_rename(collector, thread, name);
}

void threads_read_cpu(struct collector *collector, struct seat *seat)
{
    struct known_thread *thread = thread_with_serial(collector, seat->serial);
    struct host_thread_facts facts;
    seat->may_have_run = !thread->is_blocked;
    if (thread->process->is_gone ||
        !host_describe_thread(thread->process->pid, thread->tid, &facts))
        return;
    adopt_system_name(collector, thread, facts.name);
    charge_cpu(collector, seat, facts.cpu_ns);
}

void threads_vacate(struct collector *collector, struct seat *seat, uint64_t end_stamp)
{
    struct known_thread *thread = thread_with_serial(collector, seat->serial);
    char name[sizeof seat->live->end_name + 1] = {};
    adopt_system_name(collector, thread, memcpy(name, seat->live->end_name, sizeof name - 1));
    charge_cpu(collector, seat, seat->live->end_cpu_ns);
    add_event(collector, seat->serial, EVENT_THREAD_END, end_stamp);
    thread->process->image = seat->live->image;
    thread->process->thread_count--;
    seat->serial = 0;
    size_t index = (size_t)(seat - collector->seats.items);
    seat->live->request.is_pending = 0;
    live_store(&seat->live->state, LIVE_THREAD_FREE);
    live_and(&collector->session->shared->threads_taken[index / 64], ~(UINT64_C(1) << index % 64));
}

void threads_free(struct collector *collector)
{
    vec_each (process, &collector->processes) {
        host_process_close((*process)->host);
        free(*process);
    }
    vec_each (seat, &collector->seats) {
        vec_free(&seat->slot_calls[0]);
        vec_free(&seat->slot_calls[1]);
    }
    vec_free(&collector->processes);
    vec_free(&collector->running_processes);
    vec_free(&collector->seats);
    vec_free(&collector->threads);
    table_free(&collector->threads_by_serial);
    table_free(&collector->processes_by_serial);
}
