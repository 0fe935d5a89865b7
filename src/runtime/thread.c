#include "runtime/thread.h"

#include "runtime/directory.h"
#include "runtime/fibers.h"
#include "runtime/heap.h"
#include "runtime/stack.h"
#include "runtime/system.h"
#include "runtime/timing.h"

struct process process;

// Shared by all unrecorded threads. Its hooks find no room for a frame and no slot for a call.
static struct thread unrecorded;
static struct live_frame unrecorded_root;

struct thread *thread_stop_recording(void)
{
    unrecorded_root.sp = UINTPTR_MAX;
    unrecorded.hooks.top = (uintptr_t)&unrecorded_root;
    unrecorded.hooks.slots = (uintptr_t)no_slots;
    unrecorded.self = &unrecorded;
    system_bind_thread(&unrecorded);
    return &unrecorded;
}

static struct thread *take_place(void)
{
    struct place *place = place_take();
    if (!place)
        return nullptr;
    struct thread *thread = place->thread;
    if (!thread)
        thread = place->thread = heap_alloc(sizeof *thread);
    else if (thread->stack && thread->address_space == process.address_space)
        stack_free(thread->stack); // Left by a vfork child that called exec.
    if (thread)
        *thread = (struct thread){.self = thread, .place = place, .live = place->live};
    else
        place_give_back(place);
    return thread;
}

static void announce(struct thread *thread, struct thread_identity identity)
{
    struct live_thread *live = thread->live;
    live->serial = live_add(&process.shared->last_thread_serial, 1) + 1;
    live->process_serial = identity.process_serial;
    live->tid = identity.tid;
    live->pid = identity.pid;
    live->parent_pid = identity.parent_pid;
    live->image = process.image;
    live->start_stamp = thread->stamp;
    live->start_cpu_ns = identity.cpu_ns;
    live->end_cpu_ns = 0;
    live->end_name[0] = 0;
    memcpy(live->process_name, boot.process_name, sizeof live->process_name);
    live->hook_state_address = (uintptr_t)&thread->hooks;
    live->boot_address = (uintptr_t)&boot;
    live->first_epoch = thread->clock.epoch;
    live->epoch_and_bank = thread->clock.epoch * 2;
    live->is_busy = 1;
    timing_publish(thread);
    (void)live_exchange(&live->state, LIVE_THREAD_RUNNING);
}

struct thread *thread_begin(struct thread_identity identity, struct stack *stack)
{
    struct thread *thread = stack && system_recorder_is_alive() ? take_place() : nullptr;
    if (!thread) {
        if (stack)
            stack_free(stack);
        count_loss(LIVE_LOSS_THREADS);
        return thread_stop_recording();
    }
    thread->tid = identity.tid;
    thread->pid = identity.pid;
    thread->process_serial = identity.process_serial;
    thread->address_space = process.address_space;
    thread->voluntary_switches = -1;
    thread->clock = live_clock_read(&process.shared->clock);
    thread->gate_is_closed = live_gate_is_closed(&process.shared->clock);
    thread->stamp = timing_now();
    stack->changed_at = thread->stamp;
    stack_mount(thread, stack);
    thread->home_stack = stack->fiber ? nullptr : stack;
    timing_enter_region(thread);
    bank_open(thread, 0);
    bank_event(thread, LIVE_EVENT_STEP_ASIDE, 0);
    announce(thread, identity);
    system_bind_thread(thread);
    // The recorder may have collected a cut without knowing of this thread.
    timing_resume(thread);
    bank_event(thread, LIVE_EVENT_STEP_BACK, 0);
    thread_leave_runtime(thread);
    return thread;
}

void thread_leave_runtime(struct thread *thread)
{
    timing_publish(thread);
    live_store(&thread->live->is_busy, 0);
}

void thread_end(struct thread *thread)
{
    timing_charge(thread);
    while (thread->stack->interrupted)
        stack_leave_handler(thread);
    if (thread->home_stack && thread->home_stack != thread->stack)
        fibers_retire(thread, thread->home_stack);
    stack_finish(thread);
    system_describe_ending(thread->live);
    thread_leave_runtime(thread);
    directory_remove(thread->stack);
    stack_free(thread->stack);
    thread->stack = nullptr;
    thread->live->end_stamp = thread->stamp;
    thread_stop_recording();
    live_store(&thread->live->state, LIVE_THREAD_ENDED);
}
