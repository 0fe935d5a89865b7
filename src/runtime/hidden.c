#include "runtime/hidden.h"

#include "runtime/bank.h"
#include "runtime/paths.h"

struct function_set {
    uint32_t *members;
    uint16_t places[HIDDEN_SET_SIZE / 4]; // To empty it quickly. Small, as it is on the stack.
    unsigned count;
};

// True when the function is new to the set, and there was room.
static bool set_add(struct function_set *set, uint32_t function)
{
    uint32_t place = live_scatter(function, __builtin_ctz(HIDDEN_SET_SIZE));
    for (; set->members[place]; place = (place + 1) % HIDDEN_SET_SIZE)
        if (set->members[place] == function)
            return false;
    if (!function || set->count == HIDDEN_SET_SIZE / 4)
        return false;
    set->members[place] = function;
    set->places[set->count++] = (uint16_t)place;
    return true;
}

static void charge(struct thread *thread, uint32_t path, uint64_t time, uint64_t wait)
{
    struct function_set seen;
    seen.members = thread->hidden_set;
    seen.count = 0;
    for (; path >= LIVE_FIRST_PATH && path_at(path)->parent < path; path = path_at(path)->parent)
        if (path_at(path)->key < LIVE_KEY_TASK)
            set_add(&seen, path_function(path));
    for (const struct live_frame *frame = top_frame(thread); frame > thread->stack->frames;
         frame--) {
        uint32_t function = path_function(frame_path(frame));
        if (!set_add(&seen, function))
            continue;
        struct live_tally *tally = bank_tally(thread, LIVE_TALLY_HIDDEN, 0, function);
        tally->own += time;
        tally->wait += wait;
    }
    while (seen.count)
        seen.members[seen.places[--seen.count]] = 0;
}

void hidden_charge_run(struct thread *thread, uint32_t path)
{
    enum { FRAMES_PER_TICK = 256 }; // A deeper stack is walked less often.
    uint64_t running = thread->stamp - thread->idle;
    uint64_t time = time_between(thread->hidden_stamp, running);
    if (time < top_depth(thread) / FRAMES_PER_TICK * process.tick_cycles)
        return;
    if (thread->has_hidden_stamp)
        charge(thread, path, time, 0);
    thread->has_hidden_stamp = true;
    thread->hidden_stamp = running;
}

void hidden_charge_wait(struct thread *thread, uint32_t path, uint64_t time)
{
    charge(thread, path, time, time);
}
