// Runs patched code in this process.
#include "patch_specimens.h"
#include "self_patching.h"

#include <regex.h>

static struct patched self;

static uint32_t specimen(const char *name)
{
    return function_named(self.module, name);
}

static long run(const char *name, long argument)
{
    memset(self.counts, 0, self.module->function_count * sizeof *self.counts);
    uint64_t address = planned_module_function(self.module, specimen(name)).address;
    return ((long (*)(long))(self.load_bias + address))(argument);
}

// In two rounds, as when a library that is loaded later imports more of a module's functions.
static int patch_specimens(void **)
{
    patched_open(&self, &self);
    uint8_t *wanted = memory_zeroed(self.module->function_count, 1);
    for (int mode = PATCH_WATCHED; mode <= PATCH_FULL; mode += PATCH_FULL - PATCH_WATCHED) {
        for (uint32_t i = 0; i < self.module->function_count; i++)
            if (strncmp(planned_module_function(self.module, i).symbol, "s_", 2) == 0)
                wanted[i] = (uint8_t)mode;
        wanted[specimen("s_lender")] = PATCH_WATCHED;
        wanted[specimen("s_skipped")] = PATCH_UNCHANGED;
        patched_raise(&self, wanted);
    }
    free(wanted);
    return 0;
}

static int close_specimens(void **)
{
    patched_close(&self);
    return 0;
}

static void patched_functions_give_their_results_and_run_their_hooks(void **)
{
    static const struct {
        const char *name;
        long argument, result;
        uint64_t counts[HOOK_KINDS];
    } cases[] = {
        {"s_double", 4, 8, {1, 1}},
        {"s_tiny", 5, 5, {1, 1}},
        {"s_loop_to_entry", 5, 7, {1, 1}},
        {"s_self_tail", 5, 9, {5, 1}},
        {"s_call_first", 0, 6, {1, 1}},
        {"s_shared_return", 0, 1, {1, 1}},
        {"s_shared_return", 1, 2, {1, 1}},
        {"s_shared_return", -1, 3, {1, 1}},
        {"s_table", 0, 10, {1, 1}},
        {"s_table", 1, 11, {1, 1}},
        {"s_table", 2, 12, {1, 1}},
        {"s_goto", 3, 4, {1, 1, [HOOK_MAYBE_TAIL] = 1}},
        {"s_tail", 3, 8, {1}},
        {"s_tail", -3, 0xfffffffe, {1}},
        {"s_tail_register", 3, 6, {1, [HOOK_TAIL] = 1}},
        {"s_tail_import", 3, 3, {1, [HOOK_TAIL] = 1}},
        {"s_into_middle", 1, 1002, {1}},
        {"s_split", 0, 0, {1, 1}},
        {"s_split", 1, 41, {1, 1}},
        {"s_split", 2, -1, {1, 1}},
        {"s_keeps", 2, 10, {1, 1}},
        {"s_takes_r11", 2, 10, {1, 1}},
        {"s_takes_pair", 2, 2, {1, 1}},
        {"s_takes_carry", 2, 1, {1, 1}},
        {"s_data_inside", 0, 0x5c050fc3, {1, 1}},
        {"s_computed", 1, 2, {}},
        {"s_retpoline", 4, 8, {}},
        {"s_skips_lock", 0, 1, {1, 1}},
        {"s_skips_lock", 1, 2, {1, 1}},
        {"s_syscall", 0, 39, {1, 1, [HOOK_BEFORE_SYSCALL] = 1, 1}},
        {"s_syscall_loop", 3, 39, {1, 1, [HOOK_BEFORE_SYSCALL] = 3, 3}},
        {"s_syscall_any", 39, 0, {1, 1, [HOOK_BEFORE_SYSCALL] = 1, 1}},
        {"s_bare", 0, 4, {[HOOK_BEFORE_SYSCALL] = 1, 1}},
        {"s_mark", 0, 1, {1, 1, [HOOK_MARK] = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        long result = run(cases[i].name, cases[i].argument);
        if (result != cases[i].result)
            fail_msg("%s(%ld) gave %ld", cases[i].name, cases[i].argument, result);
        const uint64_t *counts = self.counts[specimen(cases[i].name)];
        for (int kind = 0; kind < HOOK_KINDS; kind++)
            if (counts[kind] != cases[i].counts[kind])
                fail_msg("%s ran hook %d %lu times", cases[i].name, kind, counts[kind]);
    }
}

static void the_return_of_a_tail_callee_is_seen(void **)
{
    run("s_tail", 1);
    assert_int_equal(self.counts[specimen("s_double")][HOOK_ENTRY], 1);
    assert_int_equal(self.counts[specimen("s_double")][HOOK_RETURN], 1);
    const char *const jumps[][2] = {{"s_into_middle", "s_lender"}, {"s_tail_skipped", "s_skipped"}};
    for (size_t i = 0; i < COUNT_OF(jumps); i++) {
        run(jumps[i][0], 1);
        uint32_t callee = specimen(jumps[i][1]);
        assert_int_equal(self.counts[callee][HOOK_ENTRY], 0);
        assert_int_equal(self.counts[callee][HOOK_RETURN], 1);
        assert_int_equal(self.last_hook[callee][HOOK_RETURN].frame, HOOK_BORROWED);
    }
}

static void a_jump_to_an_untouchable_function_ends_the_frame(void **)
{
    size_t count = self.module->function_count;
    bool *untouchable = memory_zeroed(count, sizeof *untouchable);
    uint8_t *present = memory_zeroed(count, 1), *wanted = memory_zeroed(count, 1);
    uint32_t jumper = specimen("s_tail_skipped");
    untouchable[specimen("s_skipped")] = true;
    wanted[jumper] = PATCH_FULL;
    planned_module_settle_modes(self.module, untouchable, wanted);
    assert_int_equal(wanted[specimen("s_skipped")], PATCH_UNCHANGED);
    struct patch_request request = {
        self.module->plan, self.load_bias,      present, wanted, every_syscall,
        every_syscall,     write_counting_hook, &self};
    struct patch patch;
    patch_build(&request, self.patch.trampolines.address, &patch);
    assert_int_equal(patch.unseen_returns, 1);
    assert_int_equal(self.last_hook[jumper][HOOK_LEAVE].kind, HOOK_LEAVE);
    patch_free(&patch);
    free(untouchable);
    free(present);
    free(wanted);
}

static void unsafe_functions_are_left_out_with_a_reason(void **)
{
    static const char *const cases[][2] = {{"s_gives_carry", "flags"},
                                           {"s_computed", "computed jump"},
                                           {"s_retpoline", "return addresses"},
                                           {"s_bare", "no symbol"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *reason = planned_module_function(self.module, specimen(cases[i][0])).left_out;
        assert_true(reason && strstr(reason, cases[i][1]));
    }
}

static void only_short_straight_functions_are_leaves(void **)
{
    assert_int_equal(self.last_hook[specimen("s_double")][HOOK_ENTRY].frame, HOOK_LEAF);
    assert_int_equal(self.last_hook[specimen("s_shared_return")][HOOK_ENTRY].frame, HOOK_LEAF);
    const char *const framed[] = {"s_loop_to_entry", "s_keeps", "s_tail", "s_mark", "s_syscall"};
    for (size_t i = 0; i < COUNT_OF(framed); i++)
        assert_int_equal(self.last_hook[specimen(framed[i])][HOOK_ENTRY].frame, HOOK_FRAMED);
}

static void dead_registers_are_those_that_the_function_spoils(void **)
{
    const struct hook *hooks = self.last_hook[specimen("s_gives_r11")];
    assert_int_equal(hooks[HOOK_ENTRY].dead_registers, X86_BIT(X86_R8));
    assert_int_equal(hooks[HOOK_RETURN].dead_registers, X86_BIT(X86_R8));
    hooks = self.last_hook[specimen("s_double")];
    assert_int_equal(hooks[HOOK_ENTRY].dead_registers, X86_BIT(X86_RAX));
    assert_int_equal(hooks[HOOK_RETURN].dead_registers, 0);
}

static void a_system_call_keeps_its_address_and_tells_its_number(void **)
{
    uint32_t function = specimen("s_syscall");
    uint64_t address = self.load_bias + planned_module_function(self.module, function).address;
    assert_memory_equal((const void *)(address + 5), "\x0f\x05", 2);
    assert_int_equal(self.last_hook[function][HOOK_AFTER_SYSCALL].syscall_number, 39);
    assert_int_equal(self.last_hook[specimen("s_syscall_loop")][HOOK_BEFORE_SYSCALL].syscall_number,
                     39);
    assert_int_equal(self.last_hook[specimen("s_syscall_any")][HOOK_BEFORE_SYSCALL].syscall_number,
                     -1);
}

static void stack_switches_are_told_from_frames_that_change_size(void **)
{
    static const struct {
        const char *name;
        bool is_memory, saves;
        uint8_t base;
        int16_t adjustment;
    } cases[] = {
        {"s_swap", true, true, X86_RSI, 16},       {"s_exchange", true, true, X86_RDI, 24},
        {"s_hand_over", false, true, X86_RDI, 16}, {"s_long_jump", true, false, X86_RSP, 0},
        {"s_start_on", false, false, X86_RDI, -8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct hook *hook = &self.last_hook[specimen(cases[i].name)][HOOK_SWITCH];
        assert_int_equal(hook->kind, HOOK_SWITCH);
        assert_int_equal(hook->operand.is_memory, cases[i].is_memory);
        assert_int_equal(hook->operand.base, cases[i].base);
        assert_int_equal(hook->saves_old_stack, cases[i].saves);
        assert_int_equal(hook->stack_adjustment, cases[i].adjustment);
    }
    assert_int_not_equal(self.last_hook[specimen("s_array")][HOOK_SWITCH].kind, HOOK_SWITCH);
    assert_int_not_equal(self.last_hook[specimen("s_realign")][HOOK_SWITCH].kind, HOOK_SWITCH);
}

static void origins_lead_back_to_the_displaced_instructions(void **)
{
    const struct patch *patch = &self.patch;
    uint64_t entry =
        self.load_bias + planned_module_function(self.module, specimen("s_double")).address;
    size_t found = 0;
    for (size_t i = 1; i < patch->origins.count; i++) {
        const struct patch_origin *origin = &patch->origins.items[i];
        assert_true(origin->trampoline_offset > origin[-1].trampoline_offset);
        uint64_t offset = patch->trampolines.address + (uint64_t)origin->address - entry;
        if (offset == 4 || offset == 8 || offset == 12) {
            assert_memory_equal(patch->trampolines.bytes.items + origin->trampoline_offset,
                                "\x48\x83\xc0\x00", 4);
            found++;
        }
    }
    assert_int_equal(found, 3);
}

static void a_restartable_sequence_runs_only_in_place(void **)
{
    const struct buffer *trampolines = &self.patch.trampolines.bytes;
    assert_int_equal(run("s_restartable", 1), 0x11223345);
    assert_int_equal(self.counts[specimen("s_restartable")][HOOK_RETURN], 1);
    assert_null(memmem(trampolines->items, trampolines->count, "\x48\x05\x44\x33\x22\x11", 6));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void use_the_c_library(char *out, size_t size)
{
    char words[64][32];
    for (int i = 0; i < 64; i++)
        snprintf(words[i], sizeof words[i], "%a %#x", i * 37 % 64 / 7.0, i);
    qsort(words, COUNT_OF(words), sizeof *words, compare_texts);
    regex_t pattern;
    regmatch_t match[2] = {{}};
    assert_int_equal(regcomp(&pattern, "([0-9a-f]+)p[+-][0-9]", REG_EXTENDED), 0);
    assert_int_equal(regexec(&pattern, words[40], 2, match, 0), 0);
    regfree(&pattern);
    snprintf(out, size, "%s %d %Lg", words[40], match[1].rm_eo, strtold(words[17], nullptr));
}

static void the_c_library_works_with_every_function_patched(void **)
{
    char before[128], after[128];
    use_the_c_library(before, sizeof before);
    struct patched libc;
    patched_open(&libc, dlsym(RTLD_DEFAULT, "gnu_get_libc_version"));
    uint8_t *wanted = memory_zeroed(libc.module->function_count, 1);
    memset(wanted, PATCH_FULL, libc.module->function_count);
    patched_raise(&libc, wanted);
    use_the_c_library(after, sizeof after);
    assert_string_equal(after, before);
    const uint64_t *counts = libc.counts[function_named(libc.module, "regcomp")];
    assert_int_equal(counts[HOOK_ENTRY], 1);
    assert_int_equal(counts[HOOK_RETURN], 1);
    free(wanted);
    patched_close(&libc);
}

int main(void)
{
    // Nothing can be made below a file, so nothing is cached.
    setenv("WEFT_CACHE_DIR", "/dev/null/weft", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patched_functions_give_their_results_and_run_their_hooks),
        cmocka_unit_test(the_return_of_a_tail_callee_is_seen),
        cmocka_unit_test(a_jump_to_an_untouchable_function_ends_the_frame),
        cmocka_unit_test(unsafe_functions_are_left_out_with_a_reason),
        cmocka_unit_test(only_short_straight_functions_are_leaves),
        cmocka_unit_test(dead_registers_are_those_that_the_function_spoils),
        cmocka_unit_test(a_system_call_keeps_its_address_and_tells_its_number),
        cmocka_unit_test(stack_switches_are_told_from_frames_that_change_size),
        cmocka_unit_test(origins_lead_back_to_the_displaced_instructions),
        cmocka_unit_test(a_restartable_sequence_runs_only_in_place),
        cmocka_unit_test(the_c_library_works_with_every_function_patched),
    };
    return cmocka_run_group_tests(tests, patch_specimens, close_specimens);
}
