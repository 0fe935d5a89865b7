// The launching thread's loop: it answers requests, follows each exec, and reaps.
#include "os/clock.h"
#include "record/collecting/collector.h"
#include "record/linux/linux.h"
#include "record/patching/patcher.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

// A thread that is traced because it is about to call exec.
struct tracee {
    pid_t tid;
    struct live_thread *awaiting_release; // Its exec failed, and it waits to be let go.
};

struct supervisor {
    struct session *session;
    struct launch launch;
    VEC(struct tracee) tracees;
    bool has_program_ended, has_failed;
    uint64_t program_ended_ns;
    int exit_status;
    struct error *err;
};

static struct tracee *find_tracee(const struct supervisor *supervisor, pid_t tid)
{
    vec_each (tracee, &supervisor->tracees)
        if (tracee->tid == tid)
            return tracee;
    return nullptr;
}

static void forget_tracee(struct supervisor *supervisor, struct tracee *tracee)
{
    if (tracee->awaiting_release)
        session_release_thread(tracee->awaiting_release);
    *tracee = supervisor->tracees.items[--supervisor->tracees.count];
}

static void prepare_for_exec(struct supervisor *supervisor, struct live_thread *thread)
{
    struct session *session = supervisor->session;
    struct host_process *process = host_process_open(thread, session->identity);
    struct tracee tracee = {(pid_t)thread->tid, nullptr};
    if (thread->request.is_privileged)
        session_note_unrecorded(
            session, "it is setuid, setgid or has capabilities, which it would have lost");
    else if (!process)
        session_note_unrecorded(session,
                                "its parent had changed its user or its view of process ids");
    else if (ptrace(PTRACE_SEIZE, tracee.tid, 0, TRACE_OPTIONS) != 0)
        session_note_unrecorded(
            session, "a debugger was attached to its parent, or a sandbox forbade ptrace");
    else
        vec_push(&supervisor->tracees, tracee);
    host_process_close(process);
}

static bool answer(void *context, uint32_t index, struct live_thread *thread)
{
    struct supervisor *supervisor = context;
    struct tracee *tracee;
    switch (thread->request.kind) {
    case LIVE_REQUEST_EXEC:
        collector_look_last(supervisor->session->collector, thread->process_serial, false);
        prepare_for_exec(supervisor, thread);
        break;
    case LIVE_REQUEST_EXEC_FAILED:
        tracee = find_tracee(supervisor, (pid_t)thread->tid);
        if (!tracee || ptrace(PTRACE_INTERRUPT, tracee->tid, 0, 0) != 0)
            break;
        tracee->awaiting_release = thread;
        return false;
    case LIVE_REQUEST_ENDING:
        collector_look_last(supervisor->session->collector, thread->process_serial, true);
        break;
    default:
        patcher_answer(supervisor->session->patcher, index, thread);
        break;
    }
    return true;
}

static void handle_end(struct supervisor *supervisor, pid_t pid, int status)
{
    struct session *session = supervisor->session;
    struct tracee *tracee = find_tracee(supervisor, pid);
    if (tracee)
        forget_tracee(supervisor, tracee);
    bool is_program = pid == supervisor->launch.pid && !supervisor->has_program_ended;
    if (session->collector)
        collector_end_process(session->collector, (uint32_t)pid, is_program && WIFSIGNALED(status));
    if (!is_program)
        return;
    supervisor->has_program_ended = true;
    supervisor->program_ended_ns = os_monotonic_ns();
    if (supervisor->has_failed)
        return;
    supervisor->exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (!session->collector) {
        launch_explain_failure(session, &supervisor->launch, &supervisor->exit_status,
                               supervisor->err);
        supervisor->has_failed = true;
    }
}

static bool take_over(struct session *session, pid_t pid, int *status, struct error *err)
{
    struct arena scratch = {};
    const char *link = arena_printf(&scratch, "/proc/%d/exe", pid);
    const char *path = proc_read_link(&scratch, link);
    bool is_taken =
        path ? patcher_accept_program(session->patcher, link, path, err) &&
                   inject_runtime(session, pid, status, err)
             : error_set(err, "the program cannot be read; make it readable, and mount /proc");
    arena_free(&scratch);
    return is_taken;
}

static void handle_exec(struct supervisor *supervisor, pid_t pid, int status)
{
    struct session *session = supervisor->session;
    unsigned long former_tid = (unsigned long)pid;
    ptrace(PTRACE_GETEVENTMSG, pid, 0, &former_tid);
    struct tracee *tracee = find_tracee(supervisor, (pid_t)former_tid);
    if (tracee)
        forget_tracee(supervisor, tracee);
    if (session->collector) {
        struct error problem;
        collector_end_process(session->collector, (uint32_t)pid, false);
        if (!take_over(session, pid, &status, &problem) && WIFSTOPPED(status))
            session_note_unrecorded(session, problem.message);
    } else if (!take_over(session, pid, &status, supervisor->err) ||
               !session_begin(session, supervisor->err)) {
        supervisor->has_failed = true;
        kill(pid, SIGKILL); // It has not run an instruction of its own.
    }
    if (WIFSTOPPED(status))
        ptrace(PTRACE_DETACH, pid, 0, 0);
    else
        handle_end(supervisor, pid, status);
}

static void handle_stop(struct supervisor *supervisor, pid_t pid, int status)
{
    struct tracee *tracee = find_tracee(supervisor, pid);
    int event = status >> 16;
    long signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC) {
        handle_exec(supervisor, pid, status);
    } else if (!tracee) {
        if (pid == supervisor->launch.pid && signal != SIGSTOP)
            signals_stop_with((int)signal);
    } else if (tracee->awaiting_release) {
        ptrace(PTRACE_DETACH, pid, 0, event ? 0 : signal);
        forget_tracee(supervisor, tracee);
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, pid, 0, 0);
    } else {
        ptrace(PTRACE_CONT, pid, 0, event ? 0 : signal);
    }
}

// False when no process is left.
static bool reap(struct supervisor *supervisor)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0) {
        if (WIFSTOPPED(status))
            handle_stop(supervisor, pid, status);
        else
            handle_end(supervisor, pid, status);
    }
    return pid == 0 || errno != ECHILD;
}

static void supervise(struct supervisor *supervisor)
{
    enum { PATIENCE_MS = 100 };
    uint32_t *bell = &supervisor->session->shared->request_bell;
    for (;;) {
        uint32_t rung = live_load(bell);
        if (supervisor->session->collector)
            session_answer_requests(supervisor->session, answer, supervisor);
        if (!reap(supervisor))
            return;
        bool is_alone = supervisor->has_program_ended;
        if (signals_forward(is_alone ? 0 : supervisor->launch.pid) && is_alone)
            return;
        if (is_alone)
            session_tell_of_daemon(supervisor->session, supervisor->program_ended_ns);
        // Only this thread takes signals, and only here, so that they interrupt nothing else.
        signals_allow(true);
        host_wait(bell, rung, PATIENCE_MS * NS_PER_MS);
        signals_allow(false);
    }
}

bool host_run(struct session *session, int *exit_status, struct error *err)
{
    struct supervisor supervisor = {.session = session, .exit_status = RECORD_FAILED, .err = err};
    struct inherited_signals inherited;
    signals_take_over(session->shared, &inherited);
    if (!launch_program(session, &inherited, &supervisor.launch, exit_status, err))
        return false;
    session->program_pid = (uint32_t)supervisor.launch.pid;
    vec_push(&supervisor.tracees, (struct tracee){.tid = supervisor.launch.pid});
    supervise(&supervisor);
    close(supervisor.launch.error_pipe);
    vec_free(&supervisor.tracees);
    *exit_status = supervisor.exit_status;
    return !supervisor.has_failed;
}
