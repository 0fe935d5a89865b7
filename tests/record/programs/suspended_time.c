// A fiber runs briefly, then lies suspended while main works. Prints the times on each side.
#include "clock.h"
#include "contexts.h"

static ucontext_t caller, fiber;

NOINLINE void body(void)
{
    spin_ms(10);
    swapcontext(&fiber, &caller);
    spin_ms(10);
}

NOINLINE int64_t resume(void)
{
    int64_t start_ns = now_ns();
    swapcontext(&caller, &fiber);
    return now_ns() - start_ns;
}

int main(void)
{
    make_context(&fiber, body, NULL, &caller);
    int64_t resumed_ns = resume();
    int64_t suspended_ns = spin_ms(60);
    resumed_ns += resume();
    printf("%ld %ld\n", resumed_ns, suspended_ns);
}
