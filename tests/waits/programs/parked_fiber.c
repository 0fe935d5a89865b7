// A fiber waits for a home-made lock while its thread works. Prints the least and most it waited.
#include "clock.h"
#include "contexts.h"

#include <weft.h>

static ucontext_t caller, fiber;
static int64_t most_ns;
int fiber_lock;

NOINLINE void parks(void)
{
    int64_t start_ns = now_ns();
    weft_wait_begin(&fiber_lock);
    swapcontext(&fiber, &caller);
    weft_wait_end(&fiber_lock);
    most_ns = now_ns() - start_ns;
}

NOINLINE void releases(void)
{
    weft_wake(&fiber_lock);
    swapcontext(&caller, &fiber);
}

int main(void)
{
    make_context(&fiber, parks, NULL, &caller);
    swapcontext(&caller, &fiber);
    int64_t least_ns = spin_ms(150);
    releases();
    printf("%ld %ld\n", least_ns, most_ns);
}
