// What the Linux parts of the recorder offer each other.
#pragma once

#include "record/session.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/types.h>

// memory.c: the path by which the program's processes open the shared memory.
const char *host_memory_path(const struct host_memory *memory);

// process.c: reads a small file under /proc. Gives "" when it cannot.
const char *proc_read(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
char *proc_read_link(struct arena *owner, const char *path);

// inject.c: puts the runtime into a traced process that has just called exec.
// If the process ends meanwhile, `status` is what waitpid said.
bool inject_runtime(struct session *session, pid_t pid, int *status, struct error *err);

// signals.c: the recorder's own signals.
struct inherited_signals {
    struct sigaction actions[NSIG];
    sigset_t mask;
};

// From here on signals ring the request bell, and they are blocked until signals_allow.
void signals_take_over(struct live_shared *shared, struct inherited_signals *inherited);
void signals_allow(bool is_allowed);
void signals_give_back(const struct inherited_signals *inherited);

// Passes on to the program what was sent to the recorder alone. With no `program`, it only tells
// whether anything has asked the recorder to end.
bool signals_forward(pid_t program);

// Stops the recorder as the program was stopped, so that the shell sees the job stop.
void signals_stop_with(int signal);

// launch.c
struct launch {
    pid_t pid;
    int error_pipe;
};

// Starts the program, traced until its exec.
bool launch_program(struct session *session, const struct inherited_signals *inherited,
                    struct launch *launch, int *exit_status, struct error *err);

// Why it ended without having called exec.
void launch_explain_failure(const struct session *session, const struct launch *launch,
                            int *exit_status, struct error *err);

enum { TRACE_OPTIONS = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC };
