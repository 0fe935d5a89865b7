// expect: main { leaf:2 library_work } worker { leaf }
// loads: library.c
#include "children.h"
#include "threads.h"

#include <dlfcn.h>

LEAF(leaf)

NOINLINE void *worker(void *argument)
{
    leaf();
    return NULL;
}

int main(int argc, char **argv)
{
    closefrom(0);
    CHECK(chdir("/") == 0 && clearenv() == 0);
    leaf();
    run_threads(1, worker);
    ((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "library_work"))();
    pid_t child = fork();
    if (child == 0) {
        leaf();
        _exit(0);
    }
    return status_of(child);
}
