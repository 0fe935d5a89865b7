// Usage: many THING COUNT. Makes that many threads, fibers, locks, modules, snapshots or tasks,
// prints "ready", and ends at a line on stdin. Modules are the files ./NUMBER.so.
#include "threads.h"

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>
#include <weft.h>

enum { STACK_BYTES = 16 << 10 };

static ucontext_t home;

LEAF(work)

static void *sleeper(void *)
{
    work();
    return (void *)(long)pause();
}

static void fiber(void)
{
    work();
    swapcontext(&(ucontext_t){}, &home);
}

static void add_thread(int)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 4 * STACK_BYTES);
    CHECK(pthread_create(&(pthread_t){}, &small, sleeper, NULL) == 0);
}

static void add_fiber(int)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    makecontext(&context, fiber, 0);
    swapcontext(&home, &context);
}

static void add_lock(int)
{
    void *lock = malloc(1);
    weft_wait_begin(lock);
    work();
    weft_wait_end(lock);
}

static void add_module(int number)
{
    char path[32];
    snprintf(path, sizeof path, "./%d.so", number);
    CHECK(dlopen(path, RTLD_NOW));
}

static void add_snapshot(int)
{
    work();
    weft_snapshot();
}

static void add_task(int number)
{
    char name[32];
    snprintf(name, sizeof name, "task %d", number);
    weft_task_begin(name);
    work();
    weft_task_end();
}

int main(int, char **argv)
{
    static const struct {
        const char *name;
        void (*add)(int number);
    } things[] = {{"threads", add_thread}, {"fibers", add_fiber},       {"locks", add_lock},
                  {"modules", add_module}, {"snapshots", add_snapshot}, {"tasks", add_task}},
      *thing = things;
    while (strcmp(thing->name, argv[1]) != 0)
        thing++;
    for (int i = atoi(argv[2]); i > 0; i--)
        thing->add(i);
    puts("ready");
    fflush(stdout);
    getchar();
}
