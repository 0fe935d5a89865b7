#include "runtime/places.h"

#include "runtime/state.h"
#include "runtime/system.h"

static struct place places[LIVE_MAX_THREADS];

alignas(LIVE_ROW_BYTES) struct live_slot
    no_slots[IS_32_BIT ? MAPPED_SLOTS : LIVE_CALLEE_SLOTS + LIVE_ROW_SLOTS];

// Tables outlast their threads, and a 64-bit thread's would lead a 32-bit one past its views.
static struct place *take_index(void)
{
    struct live_shared *shared = process.shared;
    for (uint32_t word = 0; word < LIVE_MAX_THREADS / 64; word++) {
        uint64_t *taken = &shared->threads_taken[word], bits = live_load(taken), free;
        while ((free = ~(bits | live_load(&shared->threads_of_width[!IS_32_BIT][word])))) {
            uint64_t bit = free & -free;
            if (!live_replace(taken, &bits, bits | bit))
                continue;
            live_or(&shared->threads_of_width[IS_32_BIT][word], bit);
            uint32_t index = word * 64 + live_lowest_bit(bit);
            places[index].index = index;
            return &places[index];
        }
    }
    return nullptr;
}

// Gives `mapped` back when that is not null.
static void *map_part(const struct place *place, void *mapped, size_t offset, size_t bytes)
{
    if (mapped)
        return mapped;
    return IS_32_BIT ? system_map_thread(place->index, offset, bytes)
                     : (uint8_t *)place->live + offset;
}

#define BANK_PART(place, number, mapped, array, count)                                             \
    map_part(place, mapped,                                                                        \
             offsetof(struct live_thread, banks[0].array) + (number) * sizeof(struct live_bank),   \
             (count) * sizeof *(mapped))

static bool map_logs(struct place *place)
{
    constexpr size_t bank_bytes = offsetof(struct live_bank, tallies[MAPPED_TALLIES]);
    if (!place->live)
        place->live = system_map_thread(place->index, 0,
                                        IS_32_BIT ? offsetof(struct live_thread, banks) + bank_bytes
                                                  : LIVE_MAPPED_BYTES(struct live_thread));
    if (!place->live)
        return false;
    struct bank_view *views = place->banks;
    views[0].bank = place->live->banks;
    views[1].bank =
        map_part(place, views[1].bank, offsetof(struct live_thread, banks[1]), bank_bytes);
    for (unsigned i = 0; i < 2; i++)
        views[i].events = BANK_PART(place, i, views[i].events, events, MAPPED_EVENTS);
    return views[1].bank && views[0].events && views[1].events;
}

bool place_map_slots(struct place *place)
{
    if (process.is_gated &&
        !(place->discarded_slots =
              map_part(place, place->discarded_slots, offsetof(struct live_thread, discarded_slots),
                       MAPPED_SLOTS * sizeof(struct live_slot))))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        struct bank_view *view = &place->banks[i];
        view->used_slots = BANK_PART(place, i, view->used_slots, used_slots, MAPPED_USED_SLOTS);
        if (!view->used_slots ||
            !(view->slots = BANK_PART(place, i, view->slots, slots, MAPPED_SLOTS)))
            return false;
    }
    return true;
}

struct place *place_take(void)
{
    struct place *place = take_index();
    if (!place || (map_logs(place) && (IS_32_BIT || place_map_slots(place))))
        return place;
    place_give_back(place);
    return nullptr;
}

void place_give_back(const struct place *place)
{
    live_and(&process.shared->threads_taken[place->index / 64],
             ~(UINT64_C(1) << place->index % 64));
}
