// Prints its pid, then carries out one order a line, from inside main > outer > serve.
//   call N     calls leaf N times        other N    calls other_leaf N times
//   thread N   the same as call, on a new thread       fork N     and in a child process
//   exec       starts itself again       crash      dies of SIGSEGV
//   catch      makes SIGINT print a line    debuggable lets a debugger attach
//   daemon     goes on as a daemon, and prints its new pid
//   start, stop, snapshot                as in weft.h
#include "children.h"
#include "threads.h"

#include <signal.h>
#include <sys/prctl.h>
#include <weft.h>

static char *self;

LEAF(leaf)
LEAF(other_leaf)

NOINLINE void *repeat(void *count)
{
    for (intptr_t i = (intptr_t)count; i > 0; i--)
        leaf();
    return NULL;
}

NOINLINE void fault(volatile int *where)
{
    *where = 1;
}

static void on_interrupt(int number)
{
    CHECK(write(1, "caught\n", 7) == 7);
}

static void become_daemon(void)
{
    if (fork())
        _exit(3);
    setsid();
    if (fork())
        _exit(0);
    printf("%d\n", getpid());
}

NOINLINE void obey(const char *order, intptr_t count)
{
    if (!strcmp(order, "call"))
        repeat((void *)count);
    else if (!strcmp(order, "other"))
        while (count--)
            other_leaf();
    else if (!strcmp(order, "thread"))
        join_thread(start_thread(repeat, (void *)count));
    else if (!strcmp(order, "fork")) {
        pid_t child = fork();
        if (child == 0)
            _exit(repeat((void *)count) != NULL);
        CHECK(status_of(child) == 0);
    } else if (!strcmp(order, "exec"))
        execl(self, self, "again", NULL);
    else if (!strcmp(order, "crash"))
        fault(NULL);
    else if (!strcmp(order, "catch"))
        signal(SIGINT, on_interrupt);
    else if (!strcmp(order, "debuggable"))
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    else if (!strcmp(order, "daemon"))
        become_daemon();
    else if (!strcmp(order, "start"))
        weft_start();
    else if (!strcmp(order, "stop"))
        weft_stop();
    else if (!strcmp(order, "snapshot"))
        weft_snapshot();
    else
        CHECK(!"a known order");
    TOUCH();
}

NOINLINE void serve(void)
{
    char line[100], order[100];
    while (fgets(line, sizeof line, stdin)) {
        long count = 0;
        CHECK(sscanf(line, "%s %ld", order, &count) > 0);
        obey(order, count);
        puts("done");
    }
}

NOINLINE void outer(void)
{
    serve();
    TOUCH();
}

int main(int argc, char **argv)
{
    self = argv[0];
    setlinebuf(stdout);
    setbuf(stdin, NULL); // So that an exec leaves the later orders unread.
    if (argc > 1)
        puts("done");
    else
        printf("%d\n", getpid());
    outer();
}
