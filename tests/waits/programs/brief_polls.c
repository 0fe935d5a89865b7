// Prints how many polls it made, and how many of them blocked.
#include "blocks.h"
#include "threads.h"

#include <poll.h>

enum { POLLS = 8000 };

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
