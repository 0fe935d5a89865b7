#include "record/collecting/tasks.h"

#include "record/collecting/waits.h"

struct open_task {
    uint64_t key;
    uint32_t serial;
    struct live_event begin;
};

struct tasks {
    VEC(struct open_task) open;
    struct table by_key;
};

struct tasks *tasks_new(void)
{
    return memory_zeroed(1, sizeof(struct tasks));
}

void tasks_free(struct tasks *tasks)
{
    vec_free(&tasks->open);
    table_free(&tasks->by_key);
    free(tasks);
}

static void add_labelled(struct collector *collector, uint32_t serial, enum profile_span_kind kind,
                         const struct live_event *event)
{
    if (!collector->is_capturing || event->stamp <= collector->snapshot_start_stamp)
        return;
    struct profile_span span = span_between(collector, kind, event->start, event->stamp);
    span.subject = catalog_label(&collector->catalog, event->subject);
    span.fiber = event->fiber;
    span.depth = kind == PROFILE_SPAN_TASK ? event->depth : 0;
    span.run_ns =
        min_u64(timebase_duration(&collector->timebase, event->run), span.end_ns - span.start_ns);
    uint32_t thread = thread_number(collector, thread_with_serial(collector, serial));
    vec_each (sheet, &collector->targets)
        sheet_add_labelled(*sheet, thread, span);
}

static void forget(struct tasks *tasks, uint64_t key)
{
    uint32_t place = table_get(&tasks->by_key, key);
    if (!place)
        return;
    tasks->open.items[place - 1] = tasks->open.items[--tasks->open.count];
    *table_slot(&tasks->by_key, tasks->open.items[place - 1].key) = place;
    table_remove(&tasks->by_key, key);
}

static void cut_short(struct collector *collector, const struct open_task *task, uint64_t end)
{
    struct live_event event = task->begin;
    event.start = event.stamp;
    event.stamp = end;
    event.run = stamps_between(event.start, end);
    add_labelled(collector, task->serial, PROFILE_SPAN_TASK, &event);
}

static void end_process(struct collector *collector, const struct tracked_process *process,
                        uint64_t end)
{
    struct tasks *tasks = collector->tasks;
    for (size_t i = tasks->open.count; i--;) {
        if (thread_with_serial(collector, tasks->open.items[i].serial)->process != process)
            continue;
        cut_short(collector, &tasks->open.items[i], end);
        forget(tasks, tasks->open.items[i].key);
    }
}

void tasks_replay(struct collector *collector, uint32_t serial, const struct live_event *event)
{
    if (event->kind < LIVE_EVENT_TASK_BEGIN)
        return;
    struct tasks *tasks = collector->tasks;
    struct known_thread *thread = thread_with_serial(collector, serial);
    uint64_t key = stack_key(collector, serial, event->fiber) ^ (uint64_t)event->depth << 58;
    struct arena scratch = {};
    switch (event->kind) {
    case LIVE_EVENT_TASK_BEGIN:
        forget(tasks, key);
        vec_push(&tasks->open, (struct open_task){key, serial, *event});
        *table_slot(&tasks->by_key, key) = (uint32_t)tasks->open.count;
        break;
    case LIVE_EVENT_TASK_END:
        forget(tasks, key);
        add_labelled(collector, serial, PROFILE_SPAN_TASK, event);
        break;
    case LIVE_EVENT_FRAME_END:
        add_labelled(collector, serial, PROFILE_SPAN_FRAME, event);
        break;
    case LIVE_EVENT_THREAD_NAME:
        thread_rename(collector, thread,
                      catalog_label_text(&scratch, &collector->catalog, event->subject));
        thread->has_given_name = true;
        arena_free(&scratch);
        break;
    case EVENT_THREAD_END:
        if (!thread->process->thread_count)
            end_process(collector, thread->process, event->stamp);
        break;
    default:
        break;
    }
}

void tasks_close_snapshot(struct collector *collector)
{
    vec_each (task, &collector->tasks->open)
        cut_short(collector, task, collector->timebase.cut_stamp);
}
