#include "runtime/stack.h"

#include "runtime/calls.h"
#include "runtime/heap.h"
#include "runtime/tasks.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

enum { FIRST_CAPACITY = 16 };

// Above every stack pointer, and odd, as a stamped frame's is.
#define ROOT_SP (UINTPTR_MAX - 2)

static_assert(sizeof(struct stack) <= 256, "a fiber would take a larger block");

static struct stack *allocate(uint32_t capacity)
{
    struct stack *stack = heap_alloc(sizeof *stack);
    struct live_frame *frames = stack ? heap_alloc(capacity * sizeof *frames) : nullptr;
    if (frames) {
        *stack = (struct stack){.frames = frames, .capacity = capacity};
        return stack;
    }
    if (stack)
        heap_free(stack, sizeof *stack);
    return nullptr;
}

struct stack *stack_new(uint32_t root_path, uint64_t start_sp)
{
    struct stack *stack = allocate(FIRST_CAPACITY);
    if (stack) {
        stack->start_sp = start_sp;
        stack->frames[0] = (struct live_frame){.sp = ROOT_SP, .path = root_path};
        stack->frames[0].row = path_present_row(root_path);
    }
    return stack;
}

static void copy_frames(struct live_frame *to, const struct thread *owner)
{
    for (const struct live_frame *from = owner->stack->frames; from <= top_frame(owner); from++)
        *to++ = *from;
}

struct stack *stack_copy(const struct thread *owner)
{
    const struct stack *original = owner->stack;
    struct stack *copy = allocate(original->capacity);
    if (!copy)
        return nullptr;
    copy_frames(copy->frames, owner);
    copy->depth = top_depth(owner);
    copy->stamped_depth = original->stamped_depth;
    copy->timed_depth = original->timed_depth;
    copy->start_sp = original->start_sp;
    return copy;
}

void stack_free(struct stack *stack)
{
    stack->is_suspended = false;
    if (stack->tasks)
        heap_free(stack->tasks, sizeof *stack->tasks);
    heap_free(stack->frames, stack->capacity * sizeof *stack->frames);
    heap_free(stack, sizeof *stack);
}

bool stack_grow(struct thread *thread)
{
    struct stack *stack = thread->stack;
    size_t bytes = stack->capacity * sizeof *stack->frames;
    struct live_frame *frames = heap_alloc(2 * bytes), *old = stack->frames;
    if (!frames)
        return false;
    copy_frames(frames, thread);
    stack->depth = top_depth(thread);
    stack->frames = frames;
    stack->capacity *= 2;
    stack_mount(thread, stack);
    heap_free(old, bytes);
    return true;
}

void stack_finish(struct thread *thread)
{
    wait_end(thread, WAIT_ABANDONED);
    calls_unwind(thread, ROOT_SP);
    while (thread->stack->tasks && thread->stack->tasks->depth)
        task_end(thread);
}

void stack_leave_handler(struct thread *thread)
{
    struct stack *handler = thread->stack;
    timing_charge(thread);
    stack_finish(thread);
    stack_mount(thread, handler->interrupted);
    stack_free(handler);
    timing_enter_region(thread);
    wait_set_charge_mode(thread);
}
