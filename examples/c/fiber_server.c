// One thread serves many connections, each on a fiber. Every tenth request is a search, and slow.
//
//   cc -O2 -I../../include fiber_server.c -o server && weft record ./server
//   weft report --view tasks
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <weft.h>

#define NOINLINE __attribute__((noinline))

enum { CONNECTIONS = 50, REQUESTS = 40, STACK_BYTES = 64 << 10 };

static ucontext_t scheduler, connections[CONNECTIONS];
static int current, served;
static volatile unsigned checksum;

// A real server would come back when the socket is ready.
NOINLINE static void await_socket(void)
{
    swapcontext(&connections[current], &scheduler);
}

NOINLINE static void scan_rows(int rows)
{
    for (int row = 0; row < rows; row++)
        checksum = checksum * 31 + row;
}

NOINLINE static void handle(int request)
{
    weft_task_begin(request % 10 ? "fetch" : "search");
    scan_rows(request % 10 ? 2000 : 400000);
    await_socket();
    served++;
    weft_task_end();
}

NOINLINE static void connection(void)
{
    for (int request = 1; request <= REQUESTS; request++)
        handle(request + current);
}

int main(void)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        getcontext(&connections[i]);
        connections[i].uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
        connections[i].uc_link = &scheduler;
        makecontext(&connections[i], connection, 0);
    }
    for (int round = 0; round <= REQUESTS; round++)
        for (current = 0; current < CONNECTIONS; current++)
            swapcontext(&scheduler, &connections[current]);
    printf("%d served\n", served);
    return 0;
}
