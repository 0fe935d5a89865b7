// Libraries come and go while other threads run the functions that they import.
// expect: main { other_work:20 { other_leaf:40 } } busy:2 { parse:* }
// loads: other_library.c
#include "threads.h"

#include <dlfcn.h>

static _Atomic long parses, done;

NOINLINE void parse(void)
{
    char text[32];
    snprintf(text, sizeof text, "%d", touched);
    parses++;
}

NOINLINE void *busy(void *argument)
{
    do
        parse();
    while (!done);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[] = {start_thread(busy, NULL), start_thread(busy, NULL)};
    for (int i = 0; i < 20; i++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        ((void (*)(void))dlsym(library, "other_work"))();
        dlclose(library);
    }
    done = 1;
    join_thread(threads[0]);
    join_thread(threads[1]);
    COUNTED("parse:%ld", parses);
}
