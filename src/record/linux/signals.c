#include "record/linux/linux.h"

#include <unistd.h>

static const int caught[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2,
                             SIGALRM, SIGTSTP, SIGCONT, SIGWINCH, SIGCHLD};
static const int ignored[] = {SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU};

enum origin { FROM_NOBODY, FROM_TERMINAL, FROM_PROCESS };

static uint32_t *bell;
static volatile sig_atomic_t origins[NSIG];
static volatile pid_t senders[NSIG];

static void catch_signal(int signal, siginfo_t *info, void *)
{
    origins[signal] = info->si_code <= 0 ? FROM_PROCESS : FROM_TERMINAL;
    senders[signal] = info->si_pid;
    live_add(bell, 1);
}

static sigset_t caught_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaddset(&set, caught[i]);
    return set;
}

void signals_take_over(struct live_shared *shared, struct inherited_signals *inherited)
{
    bell = &shared->request_bell;
    sigset_t set = caught_set();
    pthread_sigmask(SIG_BLOCK, &set, &inherited->mask);
    struct sigaction catching = {.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &catching, &inherited->actions[caught[i]]);
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        sigaction(ignored[i], &(struct sigaction){.sa_handler = SIG_IGN},
                  &inherited->actions[ignored[i]]);
}

void signals_allow(bool is_allowed)
{
    sigset_t set = caught_set();
    pthread_sigmask(is_allowed ? SIG_UNBLOCK : SIG_BLOCK, &set, nullptr);
}

void signals_give_back(const struct inherited_signals *inherited)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &inherited->actions[caught[i]], nullptr);
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        sigaction(ignored[i], &inherited->actions[ignored[i]], nullptr);
    pthread_sigmask(SIG_SETMASK, &inherited->mask, nullptr);
}

// The terminal signals the whole job, and so does a member of the job that signals the recorder.
// Only a hang-up goes to the leader of the session alone.
static bool program_has_it(int signal, enum origin origin)
{
    if (origin == FROM_TERMINAL)
        return signal != SIGALRM && (signal != SIGHUP || getsid(0) != getpid());
    return senders[signal] == getpid() ||
           (getpgrp() == getpid() && getpgid(senders[signal]) == getpid());
}

bool signals_forward(pid_t program)
{
    bool asks_to_end = false;
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        int signal = caught[i];
        enum origin origin = (enum origin)origins[signal];
        origins[signal] = FROM_NOBODY;
        if (origin == FROM_NOBODY || signal == SIGCHLD)
            continue;
        asks_to_end |=
            signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
        if (program && senders[signal] != program && !program_has_it(signal, origin))
            kill(program, signal);
        else if (!program && signal == SIGTSTP)
            signals_stop_with(signal);
    }
    return asks_to_end;
}

void signals_stop_with(int signal)
{
    struct sigaction usual;
    sigset_t set, mask;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, &usual);
    pthread_sigmask(SIG_UNBLOCK, &set, &mask);
    raise(signal);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    sigaction(signal, &usual, nullptr);
}
