// These calls fail with EINTR if the thread is so much as stopped, or traced while a child ends.
// expect: main { wait_events:2 wait_signal }
#include "children.h"

#include <signal.h>
#include <sys/epoll.h>

NOINLINE void wait_events(int milliseconds)
{
    struct epoll_event event;
    CHECK(epoll_wait(epoll_create1(0), &event, 1, milliseconds) == 0);
}

NOINLINE void wait_signal(void)
{
    sigset_t none;
    sigemptyset(&none);
    CHECK(sigtimedwait(&none, NULL, &(struct timespec){.tv_nsec = 20000000}) < 0 &&
          errno == EAGAIN);
}

int main(void)
{
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        usleep(5000);
        _exit(0);
    }
    wait_events(120);
    wait_signal();
    wait_events(1);
}
