// Never stops making calls, threads, children and snapshots, and loading a library, until stdin
// ends. Snapshot N holds N calls of `marker`. Prints "ready", each N that is closed, and "end".
#include "children.h"
#include "threads.h"

#include <dlfcn.h>
#include <poll.h>
#include <spawn.h>
#include <weft.h>

extern char **environ;

LEAF(marker)
LEAF(leaf)

NOINLINE void *work(void *unused)
{
    for (int i = 0; i < 3000; i++)
        leaf();
    return NULL;
}

static void load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    ((void (*)(void))dlsym(library, "library_work"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    run_threads(2, work);
    if (argc == 1)
        return 0;
    setlinebuf(stdout);
    puts("ready");
    for (int number = 1; !poll(&(struct pollfd){0, POLLIN}, 1, 0); number++) {
        pid_t child;
        CHECK(posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], NULL}, environ) == 0);
        CHECK(status_of(child) == 0);
        load(argv[1]);
        run_threads(2, work);
        for (int i = 0; i < number; i++)
            marker();
        weft_snapshot();
        printf("%d\n", number);
    }
    puts("end");
}
