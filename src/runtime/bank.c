#include "runtime/bank.h"

#include "runtime/recorder.h"
#include "runtime/system.h"

struct live_tally *bank_add_tally(struct thread *thread, uint32_t *bucket,
                                  enum live_tally_kind kind, uint32_t path, uint32_t other)
{
    uint32_t index = thread->bank->tally_count++ % MAPPED_TALLIES;
    struct live_tally *tally = &thread->bank->tallies[index];
    *tally = (struct live_tally){.kind = kind, .path = path, .other = other, .next = *bucket};
    *bucket = index;
    return tally;
}

bool bank_retract_event(struct thread *thread, enum live_event_kind kind)
{
    struct live_bank *bank = thread->bank;
    if (bank->event_count <= thread->first_event || bank_last_event(thread)->kind != kind)
        return false;
    bank->event_count--;
    return true;
}

static void empty(struct thread *thread)
{
    struct live_bank *bank = thread->bank;
    bank->tally_count = bank->tallies_read = thread->first_tally = 0;
    bank->event_count = bank->events_read = thread->first_event = 0;
}

void bank_relieve(struct thread *thread)
{
    const struct live_bank *bank = thread->bank;
    bool is_full = bank->tally_count >= MAPPED_TALLIES - BANK_RESERVE ||
                   bank->event_count >= MAPPED_EVENTS - BANK_RESERVE;
    recorder_cut(thread, (struct live_cut){.reason = LIVE_CUT_SLICE}, is_full);
    if (thread->bank == bank && (is_full || !system_recorder_is_alive()))
        empty(thread);
}

void bank_open(struct thread *thread, unsigned index)
{
    thread->view = &thread->place->banks[index];
    struct live_bank *bank = thread->bank = thread->view->bank;
    thread->first_tally = bank->tally_count;
    thread->first_event = bank->event_count;
    if (bank->tallies_read == bank->tally_count && bank->events_read == bank->event_count)
        empty(thread);
    thread->published_depth = 0;
    bank_choose_slots(thread);
}

void bank_choose_slots(struct thread *thread)
{
    struct live_slot *slots =
        thread->gate_is_closed ? thread->place->discarded_slots : thread->view->slots;
    thread->hooks.slots = (uintptr_t)(slots ? slots : no_slots);
}

struct live_slot *bank_add_slot(struct thread *thread, uint32_t row, uint32_t function)
{
    if (IS_32_BIT && thread->hooks.slots == (uintptr_t)no_slots) {
        if (!place_map_slots(thread->place))
            return nullptr;
        bank_choose_slots(thread);
    }
    struct live_bank *bank = thread->bank;
    struct live_slot *slots = (struct live_slot *)thread->hooks.slots;
    uint32_t first = row / (uint32_t)sizeof *slots + live_callee_slot(function);
    uint32_t used = bank->used_slot_count;
    for (uint32_t i = first; row && used < MAPPED_USED_SLOTS && i < first + LIVE_ROW_SLOTS; i++) {
        if (slots[i].function)
            continue;
        slots[i].function = function;
        if (!thread->gate_is_closed) {
            thread->view->used_slots[used] = i;
            live_store(&bank->used_slot_count, used + 1);
        }
        return &slots[i];
    }
    return nullptr;
}
