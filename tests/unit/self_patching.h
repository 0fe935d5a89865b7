// Patches modules of the test's own process with hooks that count, and that damage all that a hook
// is allowed to: dead registers, and at entries and exits the flags and the red zone.
#pragma once

#include "arch/plan.h"
#include "arch/x86_write.h"
#include "record/planning/planned_module.h"

#include <link.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { HOOK_KINDS = HOOK_MARK + 1, PAGE = 4096 };

struct patched {
    struct planned_module *module;
    uint64_t load_bias;
    uint8_t *modes;
    uint64_t (*counts)[HOOK_KINDS];       // For each function.
    struct hook (*last_hook)[HOOK_KINDS]; // Likewise.
    struct patch patch;
};

static inline void write_damage(struct code_buffer *out, const struct hook *hook)
{
    for (unsigned reg = 0; reg < X86_REGISTER_COUNT; reg++) {
        if (hook->dead_registers & X86_BIT(reg)) {
            buffer_uint(&out->bytes, 0x48 | reg >> 3 | (0xb8 | (reg & 7)) << 8, 2); // movabs
            buffer_uint(&out->bytes, 0xdead0000dead0000, 8);
        }
    }
    for (unsigned slot = 1; slot <= 2 && hook->kind <= HOOK_TAIL; slot++) {
        buffer_bytes(&out->bytes, "\x48\x83\x4c\x24", 4); // orq $-1, -8*slot(%rsp)
        buffer_uint(&out->bytes, 0xff00 | (uint8_t)(-8 * slot), 2);
    }
}

static inline size_t write_counting_hook(void *context, struct code_buffer *out,
                                         const struct hook *hook)
{
    struct patched *patched = context;
    patched->last_hook[hook->function][hook->kind] = *hook;
    if (hook->kind == HOOK_ENTRY)
        buffer_bytes(&out->bytes, "\x0f\x0b", 2); // An entry need not be at the hook's start.
    size_t entry = out->bytes.count;
    buffer_bytes(&out->bytes, "\x48\x8d\x64\x24\x80\x9c\x48\xff\x05", 9); // lea, pushf, incq
    uint64_t counter = (uintptr_t)&patched->counts[hook->function][hook->kind];
    buffer_uint(&out->bytes, counter - (code_buffer_here(out) + 4), 4);
    buffer_bytes(&out->bytes, "\x9d\x48\x8d\xa4\x24\x80\x00\x00\x00", 9); // popf, lea
    write_damage(out, hook);
    if (hook->kind == HOOK_RETURN)
        buffer_uint(&out->bytes, 0xc3, 1);
    return entry;
}

static inline bool every_syscall(int32_t)
{
    return true;
}

static inline void *map_near(uint64_t address, size_t size)
{
    enum { STEP = 1 << 20, TRIES = 1500 };
    for (int64_t try = 0; try < 2 * TRIES; try++) {
        uint64_t at =
            align_down(address - size, PAGE) + (uint64_t)((try % 2 ? try : -try) / 2 * STEP);
        void *memory = mmap((void *)at, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (memory != MAP_FAILED)
            return memory;
    }
    fail_msg("no room for trampolines");
    return nullptr;
}

// The module of this process that holds the address, with nothing patched yet.
static inline void patched_open(struct patched *patched, const void *address)
{
    Dl_info info;
    struct link_map *map;
    assert_true(dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP));
    const char *path = *map->l_name ? map->l_name : "/proc/self/exe";
    struct error err;
    *patched = (struct patched){planned_module_open(path, path, &err), .load_bias = map->l_addr};
    assert_non_null(patched->module);
    size_t count = patched->module->function_count;
    patched->modes = memory_zeroed(count, 1);
    patched->last_hook = memory_zeroed(count, sizeof *patched->last_hook);
    patched->counts =
        map_near(map->l_addr + patched->module->start_address, count * sizeof *patched->counts);
}

// Raises the functions to `wanted`, as far as the plan allows.
static inline void patched_raise(struct patched *patched, uint8_t *wanted)
{
    const struct planned_module *module = patched->module;
    planned_module_settle_modes(module, nullptr, wanted);
    struct patch_request request = {
        module->plan,  patched->load_bias, patched->modes,      wanted,
        every_syscall, every_syscall,      write_counting_hook, patched};
    uint64_t size = patch_trampoline_bytes(&request);
    void *trampolines = map_near(patched->load_bias + module->start_address, size);
    patch_free(&patched->patch);
    patch_build(&request, (uintptr_t)trampolines, &patched->patch);
    assert_in_range(patched->patch.trampolines.bytes.count, 1, size);
    memcpy(trampolines, patched->patch.trampolines.bytes.items,
           patched->patch.trampolines.bytes.count);
    memcpy(patched->modes, wanted, module->function_count);
    for (size_t i = 0; i < module->code_segment_count; i++) {
        uint64_t start = patched->load_bias + module->code_segments[i].address;
        assert_int_equal(mprotect((void *)align_down(start, PAGE),
                                  start % PAGE + module->code_segments[i].size,
                                  PROT_READ | PROT_WRITE | PROT_EXEC),
                         0);
    }
    // Calls nothing, since any function may be half patched meanwhile.
    vec_each (edit, &patched->patch.edits)
        for (size_t i = 0; i < edit->size; i++)
            ((volatile uint8_t *)edit->address)[i] = edit->bytes[i];
}

// The trampolines and counters stay mapped, since the code still uses them.
static inline void patched_close(struct patched *patched)
{
    patch_free(&patched->patch);
    free(patched->modes);
    free(patched->last_hook);
    planned_module_close(patched->module);
}

static inline uint32_t function_named(const struct planned_module *module, const char *name)
{
    for (uint32_t i = 0; i < module->function_count; i++)
        if (strcmp(planned_module_function(module, i).symbol, name) == 0)
            return i;
    fail_msg("there is no function %s", name);
    return 0;
}
