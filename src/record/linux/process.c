// Looking into the program's processes through /proc.
#include "record/linux/linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

struct host_process {
    int memory;
    uint64_t boot_address;
};

const char *proc_read(char *text, size_t size, const char *format, ...)
{
    char path[64];
    va_list args;
    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = 0;
    return text;
}

char *proc_read_link(struct arena *owner, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? arena_text(owner, (struct span){(uint8_t *)target, (size_t)length})
                      : nullptr;
}

struct host_process *host_process_open(const struct live_thread *thread, uint64_t identity)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/mem", thread->tid);
    struct host_process *process = memory_zeroed(1, sizeof *process);
    *process = (struct host_process){open(path, O_RDWR | O_CLOEXEC), thread->boot_address};
    uint64_t found;
    if (host_process_read(process, process->boot_address, &found, sizeof found) &&
        found == identity)
        return process;
    host_process_close(process);
    return nullptr;
}

void host_process_close(struct host_process *process)
{
    if (process && process->memory >= 0)
        close(process->memory);
    free(process);
}

bool host_process_read(struct host_process *process, uint64_t address, void *bytes, size_t size)
{
    return process && pread(process->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

bool host_process_write(struct host_process *process, uint64_t address, struct span bytes)
{
    return pwrite(process->memory, bytes.data, bytes.size, (off_t)address) == (ssize_t)bytes.size;
}

// Stopping a thread would make its system call fail with EINTR.
const bool host_can_pause_processes = false;

bool host_process_pause(struct host_process *, host_pc_test *, const void *)
{
    return false;
}

void host_process_resume(struct host_process *)
{
}

// The fields of /proc/PID/stat from the third on, which is the state; null when there are none.
static const char *fields_after_name(const char *stat)
{
    const char *name_end = strrchr(stat, ')');
    return name_end && name_end[1] ? name_end + 2 : nullptr;
}

bool host_process_is_gone(struct host_process *process, uint32_t pid)
{
    uint64_t identity;
    if (process)
        return !host_process_read(process, process->boot_address, &identity, sizeof identity);
    char stat[512];
    const char *field = fields_after_name(proc_read(stat, sizeof stat, "/proc/%u/stat", pid));
    if (!field || *field != 'Z')
        return !field;
    enum { FIELDS_TO_THREAD_COUNT = 17 }; // The main thread is a zombie while others run on.
    for (int i = 0; field && i < FIELDS_TO_THREAD_COUNT; i++)
        field = strchr(field + 1, ' ');
    return !field || strtol(field, nullptr, 10) <= 1;
}

bool host_describe_thread(uint32_t pid, uint32_t tid, struct host_thread_facts *facts)
{
    char text[512];
    const char *state =
        fields_after_name(proc_read(text, sizeof text, "/proc/%u/task/%u/stat", pid, tid));
    const char *name = strchr(text, '(');
    if (!state || !name)
        return false;
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)(state - name - 3), name + 1);
    facts->is_blocked = *state != 'R';
    facts->cpu_ns =
        strtoull(proc_read(text, sizeof text, "/proc/%u/task/%u/schedstat", pid, tid), nullptr, 10);
    return true;
}

uint32_t host_count_blocks(uint32_t pid, uint32_t tid)
{
    static const char heading[] = "\nvoluntary_ctxt_switches:";
    char text[8192];
    const char *line =
        strstr(proc_read(text, sizeof text, "/proc/%u/task/%u/status", pid, tid), heading);
    return line ? (uint32_t)strtoull(line + strlen(heading), nullptr, 10) : 0;
}

char *host_describe_descriptor(struct arena *owner, uint32_t pid, uint64_t descriptor)
{
    return proc_read_link(owner, arena_printf(owner, "/proc/%u/fd/%" PRIu64, pid, descriptor));
}
