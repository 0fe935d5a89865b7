// Nested tasks, and one that is suspended with its fiber. Prints the most that "request" can have
// run.
#include "clock.h"
#include "contexts.h"

#include <unistd.h>
#include <weft.h>

static ucontext_t caller, fiber;

LEAF(parse)
LEAF(draw)
LEAF(reply)
LEAF(between)

NOINLINE void serve(void)
{
    weft_task_begin("request");
    spin_ms(5);
    swapcontext(&fiber, &caller);
    reply();
    weft_task_end();
    reply();
}

int main(void)
{
    char name[8];
    for (int i = 0; i < 4; i++) {
        weft_task_begin(strcpy(name, "load"));
        parse();
        weft_task_begin(strcpy(name, "paint"));
        draw();
        usleep(5000);
        weft_task_end();
        weft_task_end();
        parse();
    }
    weft_task_end(); // One too many, which must do no harm.

    make_context(&fiber, serve, NULL, &caller);
    int64_t start_ns = now_ns();
    swapcontext(&caller, &fiber);
    between();
    int64_t suspended_ns = spin_ms(40);
    swapcontext(&caller, &fiber);
    printf("%ld\n", now_ns() - start_ns - suspended_ns);
}
