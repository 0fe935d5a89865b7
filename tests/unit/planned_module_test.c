// Plans real binaries of this machine, and checks the plans against objdump.
#include "self_patching.h"

#include "os/file.h"

#include <ftw.h>
#include <unistd.h>

static char cache_folder[] = "/tmp/weft-plans-XXXXXX";

static const char *path_of(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);
    struct link_map *map;
    assert_non_null(handle);
    assert_int_equal(dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map), 0);
    return map->l_name;
}

static struct planned_module *open_module(const char *path)
{
    struct error err;
    struct planned_module *module = planned_module_open(path, path, &err);
    if (!module)
        fail_msg("%s", err.message);
    return module;
}

enum byte_use {
    BYTE_EDITED = 1,
    BYTE_DOOR = 2, // The first byte of a jump that stands for the instruction there.
    BYTE_IN_STEP = 4,
    BYTE_SYSCALL_HOOKED = 8,
};

static uint8_t *map_bytes(const struct plan *plan)
{
    uint8_t *uses = memory_zeroed(plan->image->size + 16, 1);
    vec_each (step, &plan->steps)
        uses[step->address] |= (step->length ? BYTE_IN_STEP : 0) |
                               (step->kind == STEP_BEFORE_SYSCALL ? BYTE_SYSCALL_HOOKED : 0);
    vec_each (door, &plan->doors) {
        size_t size = door->kind == DOOR_JUMP ? 5 : door->kind == DOOR_HOP ? 2 : 4;
        for (size_t i = 0; i < size; i++) {
            assert_false(uses[door->address + i] & BYTE_EDITED);
            uses[door->address + i] |= BYTE_EDITED;
        }
        uses[door->address] |= door->kind <= DOOR_HOP ? BYTE_DOOR : 0;
    }
    vec_each (door, &plan->doors)
        if (door->kind == DOOR_HOP)
            uses[door->target] &= (uint8_t)~BYTE_DOOR;
    return uses;
}

static bool is_intact_or_door(uint8_t use)
{
    return !(use & BYTE_EDITED) || use & BYTE_DOOR;
}

// A jump that is neither moved nor edited must find its target whole. Gives how many were checked.
static size_t check_against_objdump(const char *path, const struct plan *plan, size_t *syscalls)
{
    uint8_t *uses = map_bytes(plan);
    char line[512], mnemonic[32], operand[32];
    snprintf(line, sizeof line, "objdump -d --insn-width=16 '%s' | cut -f 1,3", path);
    FILE *listing =
        popen(line, "r"); // NOLINT(*-env33-c,*-command-processor): objdump is the oracle.
    assert_non_null(listing);
    size_t checked = 0;
    while (fgets(line, sizeof line, listing)) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16) - plan->image->base;
        int fields = *rest == ':' ? sscanf(rest, ": %31s %31s", mnemonic, operand) : 0;
        if (fields >= 1 && strcmp(mnemonic, "syscall") == 0) {
            ++*syscalls;
            if (!(uses[address] & BYTE_SYSCALL_HOOKED))
                fail_msg("%s: the system call at %lx has no hook", path, address);
        }
        bool is_call = fields == 2 && strcmp(mnemonic, "call") == 0;
        if (fields != 2 || (mnemonic[0] != 'j' && !is_call) || operand[0] == '*')
            continue;
        uint64_t target = strtoull(operand, nullptr, 16) - plan->image->base;
        bool is_redirected = uses[address] & BYTE_IN_STEP || uses[address + 2] & BYTE_EDITED;
        if ((is_call || !is_redirected) && target < plan->image->size) {
            checked++;
            if (!is_intact_or_door(uses[target]))
                fail_msg("%s: %lx leads into a patch at %lx", path, address, target);
        }
    }
    assert_int_equal(pclose(listing), 0);
    free(uses);
    return checked;
}

static void plans_keep_every_jump_good_and_hook_every_system_call(void **)
{
    const char *const libraries[] = {"libc.so.6", "ld-linux-x86-64.so.2", "libstdc++.so.6",
                                     "libzstd.so.1"};
    size_t syscalls = 0;
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const char *path = path_of(libraries[i]);
        struct planned_module *module = open_module(path);
        assert_true(check_against_objdump(path, module->plan, &syscalls) > 1000);
        planned_module_close(module);
    }
    assert_true(syscalls > 300);
}

static size_t count_switches(const struct planned_module *module, const char *name, bool saves)
{
    const struct plan *plan = module->plan;
    const struct plan_function *function = &plan->functions.items[function_named(module, name)];
    size_t count = 0;
    for (size_t i = 0; i < function->step_count; i++) {
        const struct plan_step *step = &plan->steps.items[function->first_step + i];
        count += step->kind == STEP_SWITCH &&
                 plan->sites.items[function->first_site + step->argument].saves_old_stack == saves;
    }
    return count;
}

static void the_switches_of_the_system_libraries_are_found(void **)
{
    struct planned_module *libc = open_module(path_of("libc.so.6"));
    assert_int_equal(count_switches(libc, "swapcontext", true), 1);
    assert_int_equal(count_switches(libc, "setcontext", false), 1);
    assert_int_equal(count_switches(libc, "getcontext", false), 0);
    planned_module_close(libc);
    struct planned_module *libgcc = open_module(path_of("libgcc_s.so.1"));
    assert_int_equal(count_switches(libgcc, "_Unwind_RaiseException", false), 1);
    assert_int_equal(count_switches(libgcc, "_Unwind_Resume", false), 1);
    planned_module_close(libgcc);
}

struct export_search {
    const struct planned_module *module;
    uint64_t chosen;
    size_t count, matches;
};

static void note_export(void *context, uint32_t index)
{
    struct export_search *search = context;
    struct planned_function function = planned_module_function(search->module, index);
    assert_string_equal(function.symbol, "wcsnlen");
    search->count++;
    search->matches += function.address == search->chosen;
}

static void an_export_leads_to_the_variant_that_the_loader_chose(void **)
{
    struct planned_module *libc = open_module(path_of("libc.so.6"));
    void *chosen = dlsym(dlopen("libc.so.6", RTLD_NOW), "wcsnlen");
    Dl_info info;
    assert_true(dladdr(chosen, &info));
    struct export_search search = {libc, (uintptr_t)chosen - (uintptr_t)info.dli_fbase, 0, 0};
    planned_module_find_export(libc, "wcsnlen", note_export, &search);
    assert_true(search.count > 1);
    assert_true(search.matches > 0);
    planned_module_close(libc);
}

static size_t cached_files;

static int damage_file(const char *path, const struct stat *status, int kind, struct FTW *)
{
    if (kind != FTW_F || status->st_size < PAGE)
        return 0;
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fseek(file, 8, SEEK_SET);
    fputs("damage to the first functions of the plan", file);
    fclose(file);
    cached_files++;
    return 0;
}

static void assert_same_plan(const struct plan *a, const struct plan *b)
{
    assert_int_equal(a->functions.count, b->functions.count);
    assert_int_equal(a->doors.count, b->doors.count);
    assert_memory_equal(a->functions.items, b->functions.items,
                        a->functions.count * sizeof *a->functions.items);
    assert_memory_equal(a->doors.items, b->doors.items, a->doors.count * sizeof *a->doors.items);
}

static void a_cached_plan_equals_a_new_one_even_after_damage(void **)
{
    const char *path = path_of("libm.so.6");
    struct planned_module *made = open_module(path), *cached = open_module(path);
    assert_same_plan(made->plan, cached->plan);
    planned_module_close(cached);
    assert_int_equal(nftw(cache_folder, damage_file, 8, FTW_PHYS), 0);
    assert_true(cached_files > 0);
    struct planned_module *remade = open_module(path);
    assert_same_plan(made->plan, remade->plan);
    planned_module_close(remade);
    planned_module_close(made);
}

// Plans a copy of libgcc_s in which the bytes at `offset` are replaced, and the end cut off.
static struct planned_module *open_changed(size_t offset, const char *bytes, size_t cut,
                                           struct error *err)
{
    struct span original;
    struct buffer copy = {};
    char path[sizeof cache_folder + 16];
    snprintf(path, sizeof path, "%s/changed", cache_folder);
    assert_true(os_map_file(path_of("libgcc_s.so.1"), &original, err));
    buffer_bytes(&copy, original.data, cut ? cut : original.size);
    memcpy(copy.items + offset, bytes, strlen(bytes));
    assert_true(os_replace_file(path, buffer_view(&copy), err));
    vec_free(&copy);
    os_unmap_file(original);
    return planned_module_open(path, "changed", err);
}

static void changed_code_with_the_same_build_id_is_planned_again(void **)
{
    struct error err;
    struct planned_module *original = open_changed(0, "", 0, &err);
    uint32_t index = function_named(original, "_Unwind_Backtrace");
    struct planned_function function = planned_module_function(original, index);
    const struct planned_segment *code = original->code_segments;
    assert_null(function.left_out);
    // 0x06 is no instruction in 64-bit code.
    struct planned_module *changed =
        open_changed(function.address - code->address + code->file_offset, "\x06", 0, &err);
    assert_non_null(planned_module_function(changed, index).left_out);
    planned_module_close(changed);
    planned_module_close(original);
}

static void other_files_are_refused_with_the_cause(void **)
{
    struct error err;
    assert_null(open_changed(offsetof(Elf64_Ehdr, e_machine), "\xb7", 0, &err));
    assert_non_null(strstr(err.message, "AArch64"));
    assert_null(open_changed(offsetof(Elf64_Ehdr, e_type), "\x01", 0, &err));
    assert_non_null(strstr(err.message, "object file"));
    assert_null(open_changed(0, "", 20000, &err));
    assert_non_null(strstr(err.message, "cut short"));
}

static int remove_file(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int main(void)
{
    if (!mkdtemp(cache_folder))
        return 1;
    setenv("WEFT_CACHE_DIR", cache_folder, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_keep_every_jump_good_and_hook_every_system_call),
        cmocka_unit_test(the_switches_of_the_system_libraries_are_found),
        cmocka_unit_test(an_export_leads_to_the_variant_that_the_loader_chose),
        cmocka_unit_test(a_cached_plan_equals_a_new_one_even_after_damage),
        cmocka_unit_test(changed_code_with_the_same_build_id_is_planned_again),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    nftw(cache_folder, remove_file, 8, FTW_PHYS | FTW_DEPTH);
    return failures;
}
