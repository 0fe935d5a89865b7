#include "os/desktop.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

bool os_random_bytes(void *bytes, size_t size, struct error *err)
{
    return getentropy(bytes, size) == 0 || error_set_errno(err, "cannot get random bytes");
}

static sigset_t interrupts(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    return set;
}

bool os_open_in_browser(const char *url)
{
    const char *browser = getenv("BROWSER");
    if (!browser || !*browser) {
        // With no display, xdg-open would start a text browser, which cannot show the page.
        if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY"))
            return false;
        browser = "xdg-open";
    }
    // A session of its own keeps Ctrl-C in weft's terminal from closing the browser.
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);

    pid_t pid;
    char *const words[] = {(char *)browser, (char *)url, nullptr};
    bool is_started = posix_spawnp(&pid, browser, &files, &attributes, words, environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return is_started;
}

void os_defer_interrupts(void)
{
    sigset_t set = interrupts();
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

void os_wait_for_interrupt(void)
{
    sigset_t set = interrupts();
    int signal;
    sigwait(&set, &signal);
}
