// The launching thread's loop: it answers requests, and follows each process to its end.
#include "os/clock.h"
#include "record/collecting/collector.h"
#include "record/patching/patcher.h"
#include "record/windows/windows.h"
#include "symbols/query.h"

struct supervisor {
    struct session *session;
    VEC(struct host_process *) processes; // That have the runtime, and are alive.
    uint64_t program_ended_ns;            // 0 while it runs.
    int exit_status;
};

static bool is_asked_to_end;

// The console tells the program too, and the program decides whether it ends.
static BOOL WINAPI hear_console(DWORD event)
{
    live_store(&is_asked_to_end, true);
    SetEvent(host_request_event());
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE); // Returning would end weft before it has finished the recording.
    return TRUE;
}

// Windows starts these from inside the program. They may outlive it, and are not its work.
static bool is_system_helper(const struct host_process *process)
{
    static const char *const helpers[] = {"conhost.exe", "WerFault.exe", "winedbg.exe",
                                          "explorer.exe"};
    struct arena scratch = {};
    const char *path = inject_program_path(&scratch, process->handle);
    bool is_helper = false;
    for (size_t i = 0; path && i < COUNT_OF(helpers); i++)
        is_helper |= _stricmp(path_last_part(path), helpers[i]) == 0 && host_is_system_file(path);
    arena_free(&scratch);
    return is_helper;
}

static void adopt_child(struct supervisor *supervisor, const struct live_thread *thread)
{
    struct session *session = supervisor->session;
    struct host_process *parent = host_process_open(thread, session->identity);
    struct host_process *child = process_from_handle(
        parent ? process_take_handle(parent->handle, (uint32_t)thread->request.descriptor)
               : nullptr);
    struct error problem;
    host_process_close(parent);
    if (child && is_system_helper(child)) {
        host_process_close(child);
        return;
    }
    if (!child || !thread->request.address) {
        error_set(&problem, "%s",
                  child ? "it was running from the moment that it was made"
                        : "Windows did not let weft open it");
    } else if (inject_runtime(session, child, thread->pid, &problem)) {
        vec_push(&supervisor->processes, child);
        return;
    }
    host_process_close(child);
    session_note_unrecorded(session, problem.message);
}

// TerminateThread does not wait, and a thread's place may not be reused while it can still write.
static bool has_died(uint32_t tid)
{
    enum { PATIENCE_MS = 1000 };
    HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, tid);
    if (!thread)
        return true;
    bool is_dead = WaitForSingleObject(thread, PATIENCE_MS) == WAIT_OBJECT_0;
    CloseHandle(thread);
    return is_dead;
}

static void end_killed_threads(struct session *session, const struct live_thread *killer)
{
    uint64_t tid = killer->request.address, now = live_stamp(&session->shared->clock);
    for (uint32_t i = 0; (i = live_next_bit(session->shared->threads_taken, i)) < LIVE_MAX_THREADS;
         i++) {
        struct live_thread *other = host_memory_thread(session->memory, i);
        if (!other || other == killer || live_load(&other->state) != LIVE_THREAD_RUNNING ||
            (tid ? other->tid != tid : other->process_serial != killer->process_serial) ||
            !has_died(other->tid))
            continue;
        other->end_stamp = now;
        live_replace(&other->state, &(uint32_t){LIVE_THREAD_RUNNING}, LIVE_THREAD_ENDED);
    }
}

static bool answer(void *context, uint32_t index, struct live_thread *thread)
{
    struct supervisor *supervisor = context;
    struct session *session = supervisor->session;
    uint32_t kind = thread->request.kind;
    if (kind == LIVE_REQUEST_CHILD)
        adopt_child(supervisor, thread);
    else if (kind == LIVE_REQUEST_KILLED)
        end_killed_threads(session, thread);
    else if (kind == LIVE_REQUEST_ENDING || kind == LIVE_REQUEST_KILLING)
        collector_look_last(session->collector, thread->process_serial,
                            kind == LIVE_REQUEST_ENDING);
    else
        patcher_answer(session->patcher, index, thread);
    return true;
}

static void handle_end(struct supervisor *supervisor, const struct host_process *process)
{
    struct session *session = supervisor->session;
    bool is_program = process->pid == session->program_pid && !supervisor->program_ended_ns;
    DWORD status = RECORD_FAILED;
    GetExitCodeProcess(process->handle, &status);
    collector_end_process(session->collector, process->pid,
                          is_program && live_is_crash_status(status));
    if (is_program) {
        supervisor->program_ended_ns = os_monotonic_ns();
        supervisor->exit_status = (int)status;
    }
}

static void reap(struct supervisor *supervisor)
{
    size_t kept = 0;
    vec_each (process, &supervisor->processes) {
        if (!host_process_is_gone(*process, 0)) {
            supervisor->processes.items[kept++] = *process;
            continue;
        }
        handle_end(supervisor, *process);
        host_process_close(*process);
    }
    supervisor->processes.count = kept;
}

// False when only the bell has rung. Processes that the wait has no room for end by its timeout.
static bool wait_for_news(const struct supervisor *supervisor)
{
    enum { PATIENCE_MS = 100 };
    HANDLE handles[MAXIMUM_WAIT_OBJECTS];
    DWORD count = (DWORD)min_u64(supervisor->processes.count, MAXIMUM_WAIT_OBJECTS - 1);
    for (DWORD i = 0; i < count; i++)
        handles[i] = supervisor->processes.items[i]->handle;
    handles[count] = host_request_event();
    return WaitForMultipleObjects(count + 1, handles, FALSE, PATIENCE_MS) != WAIT_OBJECT_0 + count;
}

static void supervise(struct supervisor *supervisor)
{
    struct session *session = supervisor->session;
    while (supervisor->processes.count) {
        if (wait_for_news(supervisor))
            reap(supervisor);
        host_memory_provide(session->memory);
        session_answer_requests(session, answer, supervisor);
        if (live_exchange(&is_asked_to_end, false) && supervisor->program_ended_ns)
            return;
        if (supervisor->program_ended_ns && supervisor->processes.count)
            session_tell_of_daemon(session, supervisor->program_ended_ns);
    }
}

bool host_run(struct session *session, int *exit_status, struct error *err)
{
    struct supervisor supervisor = {.session = session, .exit_status = RECORD_FAILED};
    PROCESS_INFORMATION created;
    if (!launch_program(session, &created, exit_status, err))
        return false;
    struct host_process *program = process_from_handle(created.hProcess);
    vec_push(&supervisor.processes, program);
    session->program_pid = program->pid;
    bool has_begun =
        inject_runtime(session, program, GetCurrentProcessId(), err) && session_begin(session, err);
    if (has_begun) {
        SetConsoleCtrlHandler(hear_console, TRUE);
        ResumeThread(created.hThread);
        supervise(&supervisor);
    } else {
        TerminateProcess(program->handle, RECORD_FAILED); // It has not run an instruction.
    }
    CloseHandle(created.hThread);
    vec_each (process, &supervisor.processes)
        host_process_close(*process);
    vec_free(&supervisor.processes);
    *exit_status = supervisor.exit_status;
    return has_begun;
}
