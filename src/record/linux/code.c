// Where code is in a process, and where there is room for more.
#include "record/linux/linux.h"

#include <inttypes.h>
#include <sys/stat.h>

struct mapping {
    uint64_t start, end, file_offset;
    bool is_code;
    const char *path;
};

struct mappings {
    struct mapping *items;
    size_t count, capacity;
};

static struct mappings read_mappings(struct arena *owner, uint32_t tid)
{
    struct mappings mappings = {};
    FILE *file = fopen(arena_printf(owner, "/proc/%u/maps", tid), "re");
    char *line = nullptr;
    for (size_t size; file && getline(&line, &size, file) > 0;) {
        struct mapping mapping;
        char *rest;
        mapping.start = strtoull(line, &rest, 16);
        mapping.end = strtoull(rest + 1, &rest, 16);
        mapping.is_code = rest[3] == 'x';
        mapping.file_offset = strtoull(rest + 5, &rest, 16);
        rest += strcspn(rest, "/[\n");
        mapping.path = arena_text(owner, (struct span){(uint8_t *)rest, strcspn(rest, "\n")});
        vec_push(&mappings, mapping);
    }
    free(line);
    if (file)
        fclose(file);
    return mappings;
}

struct host_code_list host_find_code(struct arena *owner, uint32_t tid,
                                     const struct live_request *request)
{
    struct host_code_list list = {};
    if (request->kind == LIVE_REQUEST_CODE_MAPPED) {
        const char *link = arena_printf(owner, "/proc/%u/fd/%d", tid, request->descriptor);
        const char *path = proc_read_link(owner, link);
        char magic[5];
        // Runtimes map code of their own making in the same way.
        if (path && strcmp(proc_read(magic, sizeof magic, "%s", link), "\177ELF") == 0)
            vec_push(&list, (struct host_code){path, link, request->address,
                                               .file_offset = request->file_offset});
        return list;
    }
    const char *program_link = arena_printf(owner, "/proc/%u/exe", tid);
    const char *program = proc_read_link(owner, program_link);
    struct mappings mappings = read_mappings(owner, tid);
    vec_each (mapping, &mappings) {
        bool is_program = program && strcmp(mapping->path, program) == 0;
        if (!mapping->is_code || mapping->path[0] != '/')
            continue;
        vec_push(&list, (struct host_code){mapping->path, is_program ? program_link : mapping->path,
                                           mapping->start, mapping->file_offset,
                                           .is_executable = is_program});
    }
    vec_free(&mappings);
    return list;
}

char *host_file_identity(struct arena *owner, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return nullptr;
    return arena_printf(owner, "%jx %jx %jx %jx.%lx", (uintmax_t)status.st_dev,
                        (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
                        (uintmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool host_is_system_file(const char *path)
{
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

enum { LOWEST_ADDRESS = 0x100000 };

// Libraries are mapped downwards. Reading the mappings for each would take quadratic time.
uint64_t host_guess_room(uint64_t module_start, uint64_t size)
{
    uint64_t end = align_down(module_start, LIVE_PAGE_BYTES);
    return end >= LOWEST_ADDRESS + size ? end - size : 0;
}

// The nearest room below the module, where nothing grows. Failing that the farthest above it,
// which leaves the most for the heap.
uint64_t host_find_room(uint32_t tid, uint64_t module_start, uint64_t module_end, uint64_t size)
{
    const uint64_t reach = 0x7f000000; // ASan's shadow is at 0x7fff8000.
    uint64_t floor = module_end > reach + LOWEST_ADDRESS ? module_end - reach : LOWEST_ADDRESS;
    uint64_t ceiling = module_end < reach ? reach : module_start + reach;
    struct arena scratch = {};
    struct mappings mappings = read_mappings(&scratch, tid);
    uint64_t below = 0, above = 0, free_from = floor;
    vec_each (mapping, &mappings) {
        uint64_t end = align_down(min_u64(mapping->start, module_start), LIVE_PAGE_BYTES);
        if (end >= free_from + size)
            below = end - size;
        end = align_down(min_u64(mapping->start, ceiling), LIVE_PAGE_BYTES);
        if (end >= max_u64(free_from, module_end) + size && strcmp(mapping->path, "[stack]") != 0)
            above = end - size;
        free_from = max_u64(free_from, mapping->end);
    }
    vec_free(&mappings);
    arena_free(&scratch);
    return below ? below : above;
}
