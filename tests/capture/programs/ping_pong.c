// Two threads call ping and pong in strict turn until stdin ends. Two more never make a call: one
// is blocked where any stop would give EINTR, and one spins. Prints the number of rounds.
#include "threads.h"

#include <sched.h>
#include <sys/epoll.h>
#include <unistd.h>

static _Atomic long turn, last_turn = INT64_MAX;
static _Atomic int stopping;

LEAF(ping)
LEAF(pong)

NOINLINE void *player(void *side)
{
    for (long mine = (intptr_t)side;; mine += 2) {
        for (int spins = 0; turn != mine && mine <= last_turn; spins++)
            if (spins > 2000)
                sched_yield();
        if (mine > last_turn)
            return NULL;
        side ? pong() : ping();
        if (side && stopping)
            last_turn = mine;
        turn++;
    }
}

NOINLINE void *blocked(void *unused)
{
    struct epoll_event event;
    epoll_wait(epoll_create1(0), &event, 1, -1);
    abort();
}

NOINLINE void *spinning(void *unused)
{
    CHECK(nice(19) >= 0);
    for (;;)
        TOUCH();
}

int main(void)
{
    start_thread(blocked, NULL);
    start_thread(spinning, NULL);
    pthread_t players[] = {start_thread(player, (void *)0), start_thread(player, (void *)1)};
    while (turn < 2)
        usleep(100);
    puts("ready");
    fflush(stdout);
    getchar();
    stopping = 1;
    join_thread(players[0]);
    join_thread(players[1]);
    printf("%ld\n", turn / 2);
}
