#include "runtime/waits.h"

#include "runtime/timing.h"

enum { OBJECT_BITS = 17, OBJECT_PROBES = 16, GENERATION_SHIFT = 47 };

#define ONE_GENERATION (UINT64_C(1) << GENERATION_SHIFT)

// The addresses that have been waited on or named, each under its generation.
static uint64_t objects[(1 << OBJECT_BITS) + OBJECT_PROBES];

static uint32_t scatter(uint64_t address, unsigned bits)
{
    return (uint32_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

static uint64_t *find_object(uint64_t address, bool may_add)
{
    address %= ONE_GENERATION;
    uint64_t *first = &objects[scatter(address, OBJECT_BITS)];
    for (uint64_t *place = first; place < first + OBJECT_PROBES; place++) {
        uint64_t found = live_load(place);
        if (!found && (!may_add || live_replace(place, &found, address)))
            return may_add ? place : nullptr;
        if (found % ONE_GENERATION == address)
            return place;
    }
    return nullptr;
}

struct live_object wait_object(enum live_wait_kind kind, uint64_t address)
{
    const uint64_t *place = find_object(address, true);
    uint32_t generation = place ? (uint32_t)(*place >> GENERATION_SHIFT) : 0;
    return (struct live_object){.address = address, .generation = generation, .kind = kind};
}

void wait_renew_object(uint64_t address)
{
    uint64_t *place = find_object(address, false);
    if (place)
        live_add(place, ONE_GENERATION);
}

static struct live_wake *wake_slot(uint64_t key)
{
    return &process.shared->wakes[scatter(key, __builtin_ctz(LIVE_WAKE_SLOTS))];
}

void wait_wake(struct thread *thread, uint64_t key)
{
    struct live_wake wake = {
        key, live_cycles(), {thread->live->serial, timing_placed_path(thread)}};
    struct live_wake *slot = wake_slot(key);
    slot->key = wake.key;
    slot->cycles = wake.cycles;
    __atomic_store(&slot->waker, &wake.waker, __ATOMIC_RELAXED);
}

uint64_t wait_last_wake(uint64_t key)
{
    const struct live_wake *slot = wake_slot(key);
    return slot->key == key ? slot->cycles : 0;
}

static struct live_waker last_waker(const struct thread *thread, uint64_t key)
{
    struct live_wake *slot = wake_slot(key);
    struct live_waker waker;
    __atomic_load(&slot->waker, &waker, __ATOMIC_RELAXED);
    // Fibers on one thread can wake each other, but a thread cannot wake itself.
    bool is_possible = waker.thread != thread->live->serial || process.has_fibers;
    return key && slot->key == key && is_possible ? waker : (struct live_waker){};
}

bool wait_begin(struct thread *thread, struct wait wait)
{
    struct wait *outer = &thread->stack->wait;
    bool is_lock =
        wait.object.kind == LIVE_WAIT_MUTEX || wait.object.kind == LIVE_WAIT_CRITICAL_SECTION;
    if ((outer->object.flags & LIVE_WAIT_TAKES_INNER_WAKER) && wait.wake_key && !is_lock)
        outer->wake_key = wait.wake_key;
    if (outer->object.kind)
        return false;
    timing_charge(thread);
    bank_event(thread, LIVE_EVENT_WAIT_BEGIN, timing_placed_path(thread))->object = wait.object;
    bank_last_event(thread)->next_block = 0;
    thread->stack->wait = wait;
    thread->stack->wait_start = thread->stamp;
    thread->charge_mode = CHARGE_WAIT;
    return true;
}

void wait_end(struct thread *thread, enum wait_outcome outcome)
{
    struct wait *wait = &thread->stack->wait;
    if (!wait->object.kind)
        return;
    if (outcome == WAIT_DID_NOT_BLOCK)
        thread->charge_mode = CHARGE_OWN;
    timing_charge(thread);
    if (outcome != WAIT_DID_NOT_BLOCK)
        bank_event(thread, LIVE_EVENT_WAIT_END, 0)->waker =
            last_waker(thread, outcome == WAIT_WOKEN ? wait->wake_key : 0);
    else if (!bank_retract_event(thread, LIVE_EVENT_WAIT_BEGIN))
        bank_event(thread, LIVE_EVENT_WAIT_CANCEL, 0);
    wait->object.kind = LIVE_WAIT_NONE;
    thread->charge_mode = CHARGE_REGION;
}

void wait_abandon_syscall(struct thread *thread)
{
    if (thread->stack->syscall.is_waiting)
        wait_end(thread, WAIT_ABANDONED);
    thread->stack->syscall = (struct syscall_state){};
}
