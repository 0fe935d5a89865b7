#include "runtime/directory.h"

enum {
    PAGE_BITS = DIRECTORY_PAGE_BITS,
    BUCKET_BITS = IS_32_BIT ? 14 : 17,
    BUCKET_LISTINGS = 8,
    PROBED_LISTINGS = 4 * BUCKET_LISTINGS,
    TAG_SHIFT = 48,
    REPLACED_BYTES = 256,
    FARTHEST_PAGES = 32, // How far above its saved pointer a jump may land in a suspended stack.
};

// A listing is a stack's address under the low bits of the page number. A removed one keeps a tag,
// so that searches go on past it.
#define REMOVED (UINT64_C(1) << TAG_SHIFT)
static uint64_t listings[(BUCKET_LISTINGS << BUCKET_BITS) + PROBED_LISTINGS];

struct stack *directory_hints[1 << DIRECTORY_HINT_BITS];

static uint64_t *bucket_of(uint64_t page)
{
    return &listings[(page * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)) * BUCKET_LISTINGS];
}

static uint64_t *add_listing(struct stack *stack, uint64_t page)
{
    uint64_t *bucket = bucket_of(page);
    for (uint64_t *place = bucket; place < bucket + PROBED_LISTINGS; place++) {
        uint64_t found = *place;
        if ((!found || found == REMOVED) &&
            live_replace(place, &found, page << TAG_SHIFT | (uintptr_t)stack))
            return place;
    }
    count_loss(LIVE_LOSS_FIBERS);
    return nullptr;
}

static void remove_listing(uint64_t **place)
{
    if (*place)
        live_store(*place, REMOVED);
    *place = nullptr;
}

void directory_list(struct stack *stack, uint64_t sp)
{
    uint64_t page = sp >> PAGE_BITS, start_page = stack->start_sp >> PAGE_BITS;
    if (directory_is_listed(stack, sp))
        return;
    if (!stack->listings[0])
        stack->listings[0] = add_listing(stack, start_page);
    remove_listing(&stack->listings[1]);
    if (page != start_page)
        stack->listings[1] = add_listing(stack, page);
    stack->listed_page = (uint32_t)page;
}

void directory_remove(struct stack *stack)
{
    remove_listing(&stack->listings[0]);
    remove_listing(&stack->listings[1]);
    stack->listed_page = 0;
}

// Of the stacks that match and are listed between two addresses, the one that started lowest.
static inline __attribute__((always_inline)) struct stack *
search(uint64_t low, uint64_t high, uint64_t sp, bool (*matches)(const struct stack *, uint64_t))
{
    struct stack *best = nullptr;
    for (uint64_t page = low >> PAGE_BITS; page <= high >> PAGE_BITS; page++) {
        const uint64_t *bucket = bucket_of(page);
        for (unsigned i = 0; i < PROBED_LISTINGS && bucket[i]; i++) {
            uint64_t listing = live_load(&bucket[i]);
            struct stack *stack = (struct stack *)(listing % REMOVED);
            if (stack && listing >> TAG_SHIFT == (uint16_t)page && matches(stack, sp) &&
                (!best || stack->start_sp < best->start_sp))
                best = stack;
        }
    }
    return best;
}

static bool is_replaced_by(const struct stack *stack, uint64_t sp)
{
    return stack->is_suspended && stack->fiber && !stack->interrupted &&
           sp + REPLACED_BYTES - stack->start_sp <= 2 * REPLACED_BYTES;
}

static bool is_around(const struct stack *stack, uint64_t sp)
{
    return stack->is_suspended && stack->saved_sp <= sp && sp <= stack_high_sp(stack);
}

static bool started_below(const struct stack *stack, uint64_t sp)
{
    return stack->is_suspended && stack->fiber && stack->start_sp <= sp;
}

struct stack *directory_find_started(uint64_t low, uint64_t high)
{
    return search(low, high - 1, high, started_below);
}

struct stack *directory_find_saved(uint64_t sp)
{
    return search(sp - 16, sp, sp, stack_was_saved_at);
}

struct stack *directory_find_replaced(uint64_t sp)
{
    return search(sp - REPLACED_BYTES, sp + REPLACED_BYTES, sp, is_replaced_by);
}

struct stack *directory_find_around(uint64_t sp)
{
    struct stack *near = search(sp - (1 << PAGE_BITS), sp, sp, is_around);
    return near ? near
                : search(sp - (FARTHEST_PAGES << PAGE_BITS), sp + (1 << PAGE_BITS), sp, is_around);
}
