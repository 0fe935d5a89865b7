// The only time that a process is traced: from its exec until the runtime is in it. If the recorder
// is killed at any step, the process starts as it would have without weft.
#include "record/linux/linux.h"
#include "record/patching/install.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

struct tracee {
    pid_t pid;
    int status;
    struct user_regs_struct at_entry;
    uint64_t stub_address;
};

// syscall; xor %edx, %edx; jmp *%rbx. Only a process that has lost its tracer gets past the first.
static const uint8_t stub[] = {0x0f, 0x05, 0x31, 0xd2, 0xff, 0xe3};

// Signals are let through on the way. The program has no handlers yet, so none runs any code.
static bool run_to_syscall_stop(struct tracee *tracee)
{
    for (long signal = 0;;) {
        ptrace(PTRACE_SYSCALL, tracee->pid, 0, signal);
        if (TEMP_FAILURE_RETRY(waitpid(tracee->pid, &tracee->status, __WALL)) < 0 ||
            !WIFSTOPPED(tracee->status))
            return false;
        if (WSTOPSIG(tracee->status) == (SIGTRAP | 0x80))
            return true;
        signal = tracee->status >> 16 ? 0 : WSTOPSIG(tracee->status);
    }
}

// Needs the stub in place. A failure is negative, and sets errno.
static int64_t call(struct tracee *tracee, uint64_t number, uint64_t address, uint64_t size,
                    uint64_t protection)
{
    struct user_regs_struct registers = tracee->at_entry;
    registers.rip = tracee->stub_address;
    registers.rbx = tracee->at_entry.rip;
    registers.rax = number;
    registers.rdi = address;
    registers.rsi = size;
    registers.rdx = protection;
    registers.r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    registers.r8 = UINT64_MAX;
    registers.r9 = 0;
    if (ptrace(PTRACE_SETREGS, tracee->pid, 0, &registers) != 0 || !run_to_syscall_stop(tracee) ||
        !run_to_syscall_stop(tracee) || ptrace(PTRACE_GETREGS, tracee->pid, 0, &registers) != 0)
        return -1;
    errno = -(int)registers.rax;
    return (int64_t)registers.rax;
}

static uint32_t parent_of(pid_t pid)
{
    char status[1024];
    const char *line = strstr(proc_read(status, sizeof status, "/proc/%d/status", pid), "\nPPid:");
    return line ? (uint32_t)strtoul(line + strlen("\nPPid:"), nullptr, 10) : 0;
}

static bool write_runtime(const struct session *session, const struct tracee *tracee, int memory,
                          int64_t start)
{
    struct live_boot boot = {session->identity, tracee->at_entry.rip,
                             .parent_pid = parent_of(tracee->pid)};
    memcpy(boot.shared_memory_path, host_memory_path(session->memory),
           sizeof boot.shared_memory_path);
    proc_read(boot.process_name, sizeof boot.process_name, "/proc/%d/comm", tracee->pid);
    boot.process_name[strcspn(boot.process_name, "\n")] = 0;
    struct span image = host_runtime_image(false);
    return pwrite(memory, image.data, image.size, start) == (ssize_t)image.size &&
           pwrite(memory, &boot, sizeof boot, start + runtime_header(false)->boot) == sizeof boot;
}

// The padding in the vDSO's ELF header can be run, and nothing needs it.
static uint64_t find_spare_bytes(pid_t pid)
{
    Elf64_auxv_t values[64] = {};
    proc_read((char *)values, sizeof values - sizeof *values, "/proc/%d/auxv", pid);
    for (const Elf64_auxv_t *value = values; value->a_type != AT_NULL; value++)
        if (value->a_type == AT_SYSINFO_EHDR)
            return value->a_un.a_val + EI_NIDENT - sizeof stub;
    return 0;
}

static bool place_stub(struct tracee *tracee, int memory, uint64_t address, uint8_t *original)
{
    tracee->stub_address = address;
    return pread(memory, original, sizeof stub, (off_t)address) == sizeof stub &&
           pwrite(memory, stub, sizeof stub, (off_t)address) == sizeof stub;
}

static bool place_runtime(const struct session *session, struct tracee *tracee, int memory)
{
    const struct live_runtime_header *header = runtime_header(false);
    uint8_t original[sizeof stub];
    if (!place_stub(tracee, memory, find_spare_bytes(tracee->pid), original) &&
        !place_stub(tracee, memory, tracee->at_entry.rip, original))
        return false;
    int64_t start = call(tracee, SYS_mmap, 0, header->end, PROT_READ | PROT_WRITE);
    bool is_placed =
        start > 0 &&
        call(tracee, SYS_mprotect, (uint64_t)start, header->boot, PROT_READ | PROT_EXEC) == 0 &&
        write_runtime(session, tracee, memory, start);
    int cause = errno;
    struct user_regs_struct registers = tracee->at_entry;
    if (is_placed)
        registers.rip = (uint64_t)start + header->start;
    ptrace(PTRACE_SETREGS, tracee->pid, 0, &registers);
    is_placed &= pwrite(memory, original, sizeof stub, (off_t)tracee->stub_address) == sizeof stub;
    errno = cause;
    return is_placed;
}

bool inject_runtime(struct session *session, pid_t pid, int *status, struct error *err)
{
    struct tracee tracee = {.pid = pid, .status = *status};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    int memory = open(path, O_RDWR | O_CLOEXEC);
    bool is_injected = memory >= 0 && run_to_syscall_stop(&tracee) &&
                       ptrace(PTRACE_GETREGS, pid, 0, &tracee.at_entry) == 0 &&
                       place_runtime(session, &tracee, memory);
    if (!is_injected)
        error_set(err,
                  "this system does not let weft write code into the program (%s): it needs /proc, "
                  "ptrace and executable anonymous memory, so allow those in the sandbox",
                  strerror(errno));
    if (memory >= 0)
        close(memory);
    *status = tracee.status;
    return is_injected;
}
