// Finding the program and starting it.
#include "os/folder.h"
#include "record/linux/linux.h"
#include "record/patching/patcher.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

// What execvp will run, or null.
static const char *find_program(struct arena *owner, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? os_resolve_path(owner, name) : nullptr;
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        const char *path = arena_printf(owner, "%.*s%s%s", length, folder, length ? "/" : "", name);
        struct folder_entry entry;
        if (access(path, X_OK) == 0 && os_describe_path(path, &entry) && !entry.is_folder)
            return os_resolve_path(owner, path);
        folder += length;
        if (!*folder)
            return nullptr;
    }
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != geteuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getegid()) ||
            (geteuid() != 0 && getxattr(path, "security.capability", nullptr, 0) > 0));
}

// Scripts, and files that cannot be run at all, are left for exec to judge.
static bool check_program(struct session *session, const char *path, int *exit_status,
                          struct error *err)
{
    enum { MACHINE_OFFSET = 18, I386 = 3, X86_64 = 62 };
    uint8_t header[MACHINE_OFFSET + 2] = {};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_elf = read(file, header, sizeof header) > 0 && memcmp(header, "\177ELF", 4) == 0;
    if (file >= 0)
        close(file);
    if (gains_privileges(path))
        return error_set(
            err,
            "%s is setuid, setgid or has capabilities, and would lose its privileges under "
            "weft; record a plain copy of it, or record as its owner",
            path);
    if (!is_elf || patcher_accept_program(session->patcher, path, path, err))
        return true;
    if (header[MACHINE_OFFSET] != X86_64 && header[MACHINE_OFFSET] != I386)
        *exit_status = RECORD_CANNOT_RUN;
    return false;
}

[[noreturn]] static void run_child(char **command, const struct inherited_signals *inherited,
                                   const int go_pipe[2], int error_pipe)
{
    char go;
    close(go_pipe[1]);
    if (read(go_pipe[0], &go, 1) != 1)
        _exit(RECORD_FAILED);
    signals_give_back(inherited);
    execvp(command[0], command);
    int cause = errno;
    _exit(write(error_pipe, &cause, sizeof cause) < 0 ? RECORD_FAILED : RECORD_CANNOT_RUN);
}

// The program's pipes must see their end when the program closes them.
static void leave_streams_to_program(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO && nothing > STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) == 0) // Otherwise it was closed, and may now be one of weft's.
            dup2(nothing, stream);
    if (nothing >= 0)
        close(nothing);
    struct rlimit files; // Each process of the program takes one.
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static bool fork_traced(char **command, const struct inherited_signals *inherited,
                        struct launch *launch, struct error *err)
{
    int go_pipe[2], error_pipe[2];
    if (pipe2(go_pipe, O_CLOEXEC) != 0 || pipe2(error_pipe, O_CLOEXEC) != 0)
        return error_set_errno(err, "cannot start the program");
    // Orphans must stay descendants, since most systems let a process trace no others.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    *launch = (struct launch){fork(), error_pipe[0]};
    if (launch->pid == 0)
        run_child(command, inherited, go_pipe, error_pipe[1]);
    bool is_started = launch->pid > 0 || error_set_errno(err, "cannot start the program");
    if (is_started &&
        (ptrace(PTRACE_SEIZE, launch->pid, 0, TRACE_OPTIONS) != 0 || write(go_pipe[1], "", 1) != 1))
        is_started =
            error_set(err,
                      "ptrace is forbidden here (%s), and weft needs it while a program starts. "
                      "Allow it in the sandbox (docker: --cap-add SYS_PTRACE), set "
                      "kernel.yama.ptrace_scope to 0 or 1, or run weft outside any other tracer",
                      strerror(errno));
    close(go_pipe[0]);
    close(go_pipe[1]);
    close(error_pipe[1]);
    if (!is_started && launch->pid > 0)
        waitpid(launch->pid, nullptr, 0);
    return is_started;
}

bool launch_program(struct session *session, const struct inherited_signals *inherited,
                    struct launch *launch, int *exit_status, struct error *err)
{
    struct arena scratch = {};
    const char *path = find_program(&scratch, session->options->command[0]);
    bool is_launched = (!path || check_program(session, path, exit_status, err)) &&
                       fork_traced(session->options->command, inherited, launch, err);
    arena_free(&scratch);
    if (is_launched)
        leave_streams_to_program();
    return is_launched;
}

void launch_explain_failure(const struct session *session, const struct launch *launch,
                            int *exit_status, struct error *err)
{
    const char *name = session->options->command[0];
    int cause = 0;
    bool exists = access(name, F_OK) == 0;
    if (read(launch->error_pipe, &cause, sizeof cause) != sizeof cause) {
        error_set(err, "%s was killed before it could start", name);
        return;
    }
    *exit_status = cause == ENOENT ? RECORD_NOT_FOUND : RECORD_CANNOT_RUN;
    if (cause != ENOENT)
        error_set(
            err,
            "cannot run %s: %s; check that it is a program and that you may execute it (chmod +x)",
            name, strerror(cause));
    else if (!strchr(name, '/'))
        error_set(err, "%s: not found on PATH; give its path%s%s", name, exists ? ", as in ./" : "",
                  exists ? name : "");
    else if (exists)
        error_set(err, "cannot run %s: its interpreter or loader was not found; install that",
                  name);
    else
        error_set(err, "%s: not found; check the path, or build the program first", name);
}
