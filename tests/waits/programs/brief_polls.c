// Prints how many polls it made, and how many of them blocked.
#include "threads.h"

#include <poll.h>
#include <sys/resource.h>

enum { POLLS = 8000 };

static long times_blocked(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

int main(void)
{
    int blocked = 0;
    for (int i = 0; i < POLLS; i++) {
        long before = times_blocked();
        ppoll(NULL, 0, &(struct timespec){0, 200000}, NULL);
        blocked += times_blocked() > before;
    }
    printf("%d %d\n", POLLS, blocked);
}
