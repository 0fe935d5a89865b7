#include "runtime/tasks.h"

#include "runtime/calls.h"
#include "runtime/heap.h"
#include "runtime/recorder.h"
#include "runtime/timing.h"

static struct live_label *label_at(uint32_t label)
{
    return &process.shared->labels[label % LIVE_MAX_LABELS];
}

static uint32_t search_labels(uint32_t label, const char *text, size_t length)
{
    for (unsigned steps = 0; label && steps < 256; steps++, label = label_at(label)->next) {
        const char *kept = label_at(label)->text;
        size_t same = 0;
        while (same < length && kept[same] == text[same])
            same++;
        if (same == length && !kept[length])
            return label % LIVE_MAX_LABELS;
    }
    return 0;
}

uint32_t label_of(const char *text)
{
    struct live_shared *shared = process.shared;
    size_t length = 0;
    uint32_t hash = 0;
    for (; text && text[length] && length < LIVE_LABEL_BYTES - 1; length++)
        hash = hash * 33 + (uint8_t)text[length];
    uint32_t *bucket = &shared->label_buckets[live_scatter(hash, __builtin_ctz(LIVE_MAX_LABELS))];
    uint32_t label = search_labels(live_load(bucket), text, length);
    if (label)
        return label;
    if (shared->label_count >= LIVE_MAX_LABELS - 1 ||
        (label = live_add(&shared->label_count, 1) + 1) >= LIVE_MAX_LABELS) {
        count_loss(LIVE_LOSS_LABELS);
        return 0;
    }
    struct live_label *fresh = label_at(label);
    memcpy(fresh->text, text, length);
    fresh->next = live_load(bucket);
    do {
        uint32_t rival = search_labels(fresh->next, text, length);
        if (rival)
            return rival;
    } while (!live_replace(bucket, &fresh->next, label));
    return label;
}

void task_begin(struct thread *thread, uint32_t label)
{
    struct stack *stack = thread->stack;
    if (!stack->tasks && (stack->tasks = heap_alloc(sizeof *stack->tasks)))
        stack->tasks->depth = 0;
    uint32_t depth = stack->tasks ? stack->tasks->depth++ : MAX_TASK_DEPTH;
    if (depth >= MAX_TASK_DEPTH)
        return;
    timing_charge(thread);
    uint32_t outer = stack->frames[0].path;
    stack->tasks->open[depth] = (struct task){thread->stamp, stack->idle, label, outer};
    bank_event(thread, LIVE_EVENT_TASK_BEGIN, label)->depth = depth;
    // A signal handler's root is a call, and tasks stand only above calls.
    uint32_t root =
        stack->interrupted ? 0 : path_child(outer, LIVE_KEY_TASK | label, LIVE_MAX_PATHS);
    if (root)
        calls_change_root(thread, root);
}

void task_end(struct thread *thread)
{
    struct stack *stack = thread->stack;
    if (!stack->tasks || !stack->tasks->depth) {
        count_loss(LIVE_LOSS_UNPAIRED_TASK_ENDS);
        return;
    }
    uint32_t depth = --stack->tasks->depth;
    if (depth >= MAX_TASK_DEPTH)
        return;
    const struct task *task = &stack->tasks->open[depth];
    timing_charge(thread);
    struct live_event *event = bank_event(thread, LIVE_EVENT_TASK_END, task->label);
    event->depth = depth;
    event->start = task->start;
    event->run = time_between(task->start + (stack->idle - task->idle), thread->stamp);
    calls_change_root(thread, task->outer_path);
}

// A frame has a tree of its own only if there is a cut at each end. Frames that come faster than
// the recorder can collect them do not wait for one.
static bool deserves_cut(struct live_label *frames, uint64_t duration)
{
    enum { FRAMES_BEFORE_JUDGING = 2000, SMOOTHING = 256 };
    frames->mean_frame += duration / SMOOTHING - frames->mean_frame / SMOOTHING;
    if (frames->frames_marked < FRAMES_BEFORE_JUDGING) {
        frames->frames_marked++;
        return true;
    }
    return frames->mean_frame > process.tick_cycles / 2 || duration > process.tick_cycles;
}

void frame_mark(struct thread *thread, uint32_t label, bool begins_next)
{
    struct live_label *frames = label_at(label);
    timing_charge(thread);
    uint64_t start = frames->frame_start;
    uint64_t duration = start ? time_between(start, thread->stamp) : 0;
    if (start) {
        uint64_t idle =
            start == thread->last_frame_start ? thread->idle - thread->idle_at_frame : 0;
        struct live_event *event = bank_event(thread, LIVE_EVENT_FRAME_END, label);
        event->start = start;
        event->run = time_between(idle, duration);
    }
    struct live_cut cut = {.reason = LIVE_CUT_FRAME,
                           .label = label,
                           .frame_length = duration,
                           .follows_uncut_frames = frames->has_uncut_frames};
    frames->has_uncut_frames = !deserves_cut(frames, duration);
    if (!frames->has_uncut_frames && process.shared->clock.is_capturing)
        recorder_cut(thread, cut, true);
    frames->frame_start = begins_next ? thread->stamp | 1 : 0;
    thread->last_frame_start = frames->frame_start;
    thread->idle_at_frame = thread->idle;
}
