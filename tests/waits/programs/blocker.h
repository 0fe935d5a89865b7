// A thread blocks in `blocks` until a line on stdin makes main call `releases`.
// It prints "ready" just before, and afterwards how long `blocks` took.
#pragma once

#include "clock.h"
#include "threads.h"

#include <unistd.h>
#include <weft.h>

struct kind {
    const char *name;
    void (*prepare)(void), (*block)(void), (*release)(void);
};

static const struct kind *kind;

NOINLINE void blocks(void)
{
    kind->block();
    TOUCH();
}

NOINLINE void releases(void)
{
    kind->release();
    TOUCH();
}

NOINLINE void *waiter(void *unused)
{
    puts("ready");
    int64_t start_ns = now_ns();
    blocks();
    printf("%ld\n", now_ns() - start_ns);
    return NULL;
}

static void nothing(void)
{
}

static void run_kind(const struct kind *kinds, const char *name)
{
    setlinebuf(stdout);
    for (kind = kinds; strcmp(kind->name, name) != 0;)
        kind++;
    kind->prepare();
    pthread_t thread = start_thread(waiter, NULL);
    getchar();
    releases();
    join_thread(thread);
}
