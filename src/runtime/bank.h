// Writing to the thread's bank.
#pragma once

#include "runtime/state.h"

// How much one hook may add without asking for room again.
enum { BANK_RESERVE = 2048 };

struct live_tally *bank_add_tally(struct thread *thread, uint32_t *bucket, enum live_tally_kind,
                                  uint32_t path, uint32_t other);

// The result is good until the thread next hears of a cut. Buckets are never cleared: a stale one
// leads outside this epoch's tallies, or into another chain, and at worst a tally is added twice.
static inline struct live_tally *bank_tally(struct thread *thread, enum live_tally_kind kind,
                                            uint32_t path, uint32_t other)
{
    struct live_bank *bank = thread->bank;
    uint32_t hash = path + live_scatter(other * 8 + kind, __builtin_ctz(LIVE_TALLY_BUCKETS));
    uint32_t *bucket = &thread->live->tally_buckets[hash % LIVE_TALLY_BUCKETS];
    uint32_t end = bank->tally_count % MAPPED_TALLIES;
    for (uint32_t i = *bucket; i < end && i >= thread->first_tally;
         end = i, i = bank->tallies[i].next) {
        struct live_tally *tally = &bank->tallies[i];
        if (tally->path == path && tally->other == other && tally->kind == kind)
            return tally;
    }
    return bank_add_tally(thread, bucket, kind, path, other);
}

// An event at the thread's stamp, on its present stack. The caller fills in the rest.
static inline struct live_event *bank_event(struct thread *thread, enum live_event_kind kind,
                                            uint32_t subject)
{
    struct live_event *event = &thread->view->events[thread->bank->event_count++ % MAPPED_EVENTS];
    event->kind = kind;
    event->subject = subject;
    event->fiber = thread->stack->fiber;
    event->stamp = thread->stamp;
    return event;
}

static inline struct live_event *bank_last_event(const struct thread *thread)
{
    return &thread->view->events[(thread->bank->event_count - 1) % MAPPED_EVENTS];
}

// Takes back the last event, if it is of this kind and the recorder cannot have seen it.
bool bank_retract_event(struct thread *thread, enum live_event_kind kind);

void bank_relieve(struct thread *thread);

// Cuts early when the bank fills, and waits for the recorder sooner than drop anything.
static inline void bank_make_room(struct thread *thread)
{
    if (unlikely(thread->bank->tally_count >= MAPPED_TALLIES / 2 ||
                 thread->bank->event_count >= MAPPED_EVENTS / 4))
        bank_relieve(thread);
}

// Starts to use this bank, for the epoch of the thread's clock.
void bank_open(struct thread *thread, unsigned index);

// The slot of a call, if hooks count it inline.
static inline struct live_slot *bank_find_slot(struct thread *thread, uint32_t row,
                                               uint32_t function)
{
    struct live_slot *slot = (struct live_slot *)(thread->hooks.slots + row);
    slot += live_callee_slot(function);
    for (unsigned probe = 0; row && probe < LIVE_ROW_SLOTS && slot[probe].function; probe++)
        if (slot[probe].function == function)
            return &slot[probe];
    return nullptr;
}

// Null when other calls have taken all of its places.
struct live_slot *bank_add_slot(struct thread *thread, uint32_t row, uint32_t function);

// Points hooks at the bank's slots, or at the discarded ones while the gate is closed.
void bank_choose_slots(struct thread *thread);
