// System calls that may block: on what, and whether they did.
#include "runtime/linux/linux.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/futex.h>

// The lock that a futex word is part of, going by the locking function that was entered last.
static struct live_object futex_object(const struct thread *thread, uint64_t word)
{
    static const uint16_t sizes[LIVE_WAIT_FUTEX] = {
        [LIVE_WAIT_MUTEX] = 40,     [LIVE_WAIT_RWLOCK] = 56,  [LIVE_WAIT_CONDITION] = 48,
        [LIVE_WAIT_SEMAPHORE] = 32, [LIVE_WAIT_BARRIER] = 32, [LIVE_WAIT_JOIN] = 2304,
        [LIVE_WAIT_ONCE] = 4,
    };
    uint32_t kind = thread->hooks.lock_kind;
    const uint64_t *arguments = thread->hooks.lock_arguments;
    if (word - arguments[0] < sizes[kind])
        return wait_object(kind, arguments[0]);
    if (kind == LIVE_WAIT_CONDITION && word - arguments[1] < sizes[LIVE_WAIT_MUTEX])
        return wait_object(LIVE_WAIT_MUTEX, arguments[1]);
    return wait_object(LIVE_WAIT_FUTEX, word);
}

static void begin(struct thread *thread, struct wait wait)
{
    if (!(wait.object.flags & LIVE_WAIT_MAY_NOT_BLOCK)) {
        thread->voluntary_switches = -1;
    } else if (!process.is_sandboxed &&
               (thread->voluntary_switches < 0 || thread->switches_tick != thread->clock.ticks)) {
        // Page faults and unwatched calls switch too, so the count is not trusted for long.
        thread->voluntary_switches = thread_voluntary_switches();
        thread->switches_tick = thread->clock.ticks;
    }
    thread->stack->syscall.is_waiting = wait_begin(thread, wait);
    if (thread->stack->syscall.is_waiting && !process.is_sandboxed)
        bank_last_event(thread)->next_block = (uint32_t)(thread->voluntary_switches + 1);
    thread->stack->syscall.start = thread->stamp;
}

void blocking_begin(struct thread *thread, enum live_wait_kind kind,
                    const struct registers *registers)
{
    if (registers->rax == __NR_fcntl && registers->rsi != F_SETLKW &&
        registers->rsi != F_OFD_SETLKW)
        return;
    struct live_object object = {.kind = kind};
    if (kind >= LIVE_WAIT_READ && kind < LIVE_WAIT_SLEEP)
        object.address = (uint32_t)registers->rdi;
    if (kind != LIVE_WAIT_SLEEP)
        object.flags = LIVE_WAIT_MAY_NOT_BLOCK;
    begin(thread, (struct wait){object, 0});
}

void blocking_begin_futex(struct thread *thread, const struct registers *registers)
{
    uint32_t operation = (uint32_t)registers->rsi;
    uint64_t key = wait_key(registers->rdi, !(operation & FUTEX_PRIVATE_FLAG));
    uint16_t flags = 0;
    switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        flags = LIVE_WAIT_MAY_NOT_BLOCK;
        // fall through
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI: {
        struct live_object object = futex_object(thread, registers->rdi);
        object.flags = flags;
        begin(thread,
              (struct wait){object,
                            object.kind == LIVE_WAIT_JOIN ? wait_key(object.address, false) : key});
        break;
    }
    default:
        wait_wake(thread, key);
        break;
    }
}

// A call blocked if the thread gave up its processor. That takes microseconds, so a quicker call
// is not worth asking the kernel about.
static bool gave_up_processor(struct thread *thread)
{
    uint64_t time = time_between(thread->stack->syscall.start, live_cycles());
    if (!process.is_gated && time < process.tick_cycles / 100)
        return false;
    if (process.is_sandboxed)
        return time > process.tick_cycles / 2;
    int64_t before = thread->voluntary_switches;
    thread->voluntary_switches = thread_voluntary_switches();
    return thread->voluntary_switches != before;
}

void blocking_end(struct thread *thread, int64_t result)
{
    bool blocked = thread->stack->wait.object.flags & LIVE_WAIT_MAY_NOT_BLOCK
                       ? gave_up_processor(thread)
                       : result >= 0 || result == -ETIMEDOUT || result == -EINTR;
    wait_end(thread, !blocked ? WAIT_DID_NOT_BLOCK : result >= 0 ? WAIT_WOKEN : WAIT_TIMED_OUT);
}
