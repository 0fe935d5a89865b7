#include "arch/plan.h"

#include "base/sort.h"

const char plan_version[] = PLANNER_SOURCE_HASH;

static const char *const reason_texts[] = {
    [REASON_NO_ROOM] = "there is no room for a jump at its entry or at an exit",
    [REASON_DATA_IN_CODE] = "it holds data or unknown instructions",
    [REASON_OVERLAPPING_CODE] = "a jump leads into the middle of one of its instructions",
    [REASON_UNKNOWN_TARGETS] = "it has a computed jump whose targets cannot be found",
    [REASON_NOT_CALLED] = "it is not entered by a call",
    [REASON_ODD_STACK] = "it uses return addresses in an unusual way",
    [REASON_PASSES_FLAGS] = "it takes or returns values in the processor's flags",
    [REASON_REARRANGED] = "a binary optimizer (BOLT) has rearranged it",
    [REASON_UNTOUCHABLE] = "the program copies or inspects its code",
    [REASON_DOUBTFUL] = "no symbol, unwind data or call shows that it is a function",
    [REASON_TOO_LARGE] = "it is too large or too tangled to analyze",
};

const char *plan_reason_text(enum plan_reason reason)
{
    return reason < COUNT_OF(reason_texts) ? reason_texts[reason] : nullptr;
}

uint32_t plan_function_at(const struct plan *plan, uint32_t address)
{
    size_t rank = vec_count_up_to_u32(&plan->functions, address);
    return rank && plan->functions.items[rank - 1].address == address ? (uint32_t)rank - 1
                                                                      : NO_INDEX;
}

void plan_settle_modes(const struct plan *plan, const bool *untouchable, uint8_t *modes)
{
    VEC(uint32_t) pending = {};
    for (uint32_t i = 0; i < plan->functions.count; i++) {
        modes[i] = (uint8_t)min_u64(modes[i], plan->functions.items[i].highest_mode);
        if (modes[i] >= PATCH_BORROWED)
            vec_push(&pending, i);
    }
    while (pending.count) {
        uint32_t from = pending.items[--pending.count];
        for (size_t i = vec_count_up_to_u32(&plan->links, from);
             i && plan->links.items[i - 1].from == from; i--) {
            uint32_t to = plan->links.items[i - 1].to;
            if (modes[to] >= PATCH_BORROWED || (untouchable && untouchable[to]) ||
                plan->functions.items[to].highest_mode < PATCH_BORROWED)
                continue;
            modes[to] = PATCH_BORROWED;
            vec_push(&pending, to);
        }
    }
    vec_free(&pending);
}
