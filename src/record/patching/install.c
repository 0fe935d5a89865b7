#include "record/patching/install.h"

#include "arch/x86_hooks.h"
#include "arch/x86_write.h"
#include "live/hooks.h"

const struct live_runtime_header *runtime_header(bool is_32_bit)
{
    return (const struct live_runtime_header *)host_runtime_image(is_32_bit).data;
}

struct hook_context {
    const struct installation *installation;
    struct hook_runtime runtime;
};

struct hook_runtime install_describe_runtime(uint64_t area, bool is_32_bit)
{
    return (struct hook_runtime){
        .system = host_hook_system(is_32_bit),
        .clock_address = area + offsetof(struct live_shared, clock.word.compared),
        .near_thunk = area + LIVE_AREA_THUNKS,
        .far_thunk = area + LIVE_AREA_THUNKS + LIVE_THUNK_BYTES,
        .entry_signature = LIVE_ENTRY_SIGNATURE,
        .far_hook_bytes = LIVE_FAR_HOOK_BYTES,
        .top = offsetof(struct live_hook_state, top),
        .last_frame = offsetof(struct live_hook_state, last_frame),
        .slots = offsetof(struct live_hook_state, slots),
        .seen_clock = offsetof(struct live_hook_state, seen_clock),
        .lock_kind = offsetof(struct live_hook_state, lock_kind),
        .lock_arguments = offsetof(struct live_hook_state, lock_arguments),
        .tail_targets = offsetof(struct live_hook_state, tail_targets),
        .tail_target_count = LIVE_TAIL_TARGETS,
        .running = offsetof(struct live_hook_state, running),
        .running_hook = LIVE_RUNNING_HOOK,
        .frame_bytes = sizeof(struct live_frame),
        .frame_row = offsetof(struct live_frame, row),
        .slot_bytes = sizeof(struct live_slot),
        .slot_callee_row = offsetof(struct live_slot, callee_row),
        .slot_calls = offsetof(struct live_slot, calls),
        .row_bytes = LIVE_ROW_BYTES,
    };
}

static uint32_t event_word(enum live_hook_event event, uint32_t number)
{
    return event * LIVE_MAX_FUNCTIONS + number % LIVE_MAX_FUNCTIONS;
}

static uint64_t maybe_tail_event(const struct installation *installation, uint32_t index)
{
    const struct planned_module *planned = installation->module->planned;
    uint64_t start = planned_module_function(planned, index).address;
    uint64_t end = index + 1 < planned->function_count
                       ? planned_module_function(planned, index + 1).address
                       : planned->end_address;
    return (start + installation->load_bias) << 32 |
           event_word(LIVE_HOOK_MAYBE_TAIL, (uint32_t)min_u64(end - start, LIVE_MAX_FUNCTIONS - 1));
}

static uint64_t event_of(const struct installation *installation, const struct hook *hook)
{
    uint32_t function = installation->module->first_function + hook->function;
    bool is_leaf = hook->frame == HOOK_LEAF &&
                   installation->module->facts[hook->function].verdict == VERDICT_CHOSEN;
    switch (hook->kind) {
    case HOOK_ENTRY:
        return event_word(is_leaf ? LIVE_HOOK_LEAF_ENTRY : LIVE_HOOK_ENTRY, function);
    case HOOK_RETURN:
    case HOOK_LEAVE:
        return event_word(is_leaf ? LIVE_HOOK_LEAF_EXIT : LIVE_HOOK_EXIT, function);
    case HOOK_TAIL:
        return event_word(LIVE_HOOK_TAIL, 0);
    case HOOK_MAYBE_TAIL:
        return maybe_tail_event(installation, hook->function);
    case HOOK_SWITCH:
        return event_word(hook->saves_old_stack ? LIVE_HOOK_SAVING_SWITCH : LIVE_HOOK_SWITCH,
                          (uint16_t)hook->stack_adjustment);
    case HOOK_BEFORE_SYSCALL:
        return event_word(LIVE_HOOK_BEFORE_SYSCALL, 0);
    case HOOK_AFTER_SYSCALL:
        return event_word(LIVE_HOOK_AFTER_SYSCALL, 0);
    default:
        return event_word(LIVE_HOOK_MARK, 0);
    }
}

static void describe_entry(const struct module *module, uint32_t index,
                           struct hook_subject *subject)
{
    static const enum hook_role_test tests[] = {
        [LIVE_ROLE_GATE] = HOOK_ROLE_ALWAYS,
        [LIVE_ROLE_READ_VARIABLE] = HOOK_ROLE_ALWAYS,
        [LIVE_ROLE_RENEW_OBJECT] = HOOK_ROLE_ALWAYS,
        [LIVE_ROLE_SPIN_LOCK] = HOOK_ROLE_IF_NOT_POSITIVE, // It is held.
        [LIVE_ROLE_SPIN_UNLOCK] = HOOK_ROLE_IF_NEGATIVE,   // Somebody has tried to take it.
    };
    const struct function_facts *facts = &module->facts[index];
    subject->is_counted = facts->verdict == VERDICT_CHOSEN;
    enum live_role role = facts->opens_gate && subject->is_counted ? LIVE_ROLE_GATE : facts->role;
    if (role == LIVE_ROLE_SPIN_LOCK && !subject->is_counted)
        role = LIVE_ROLE_NONE; // The wait ends with the frame.
    subject->function = module->first_function + index;
    subject->running = live_running_function(subject->function);
    subject->slot_offset =
        (int32_t)(live_callee_slot(subject->function) * sizeof(struct live_slot));
    subject->lock_kind = facts->lock_kind;
    subject->role_test = tests[role];
    subject->role_event = event_word(LIVE_HOOK_ROLE, role);
}

static uint32_t call_event_of(const struct function_facts *facts, const struct hook *hook)
{
    if (hook->kind == HOOK_ENTRY && facts->call)
        return event_word(LIVE_HOOK_BEFORE_SYSCALL, facts->call);
    if ((hook->kind == HOOK_RETURN || hook->kind == HOOK_LEAVE) && facts->hooks_after_call)
        return event_word(LIVE_HOOK_AFTER_SYSCALL, facts->call);
    return 0;
}

static size_t write_hook(void *context, struct code_buffer *out, const struct hook *hook)
{
    const struct hook_context *hooks = context;
    if (hook->kind == HOOK_SWITCH && hooks->installation->module->ignores_switches)
        return out->bytes.count;
    struct hook_subject subject = {.event = event_of(hooks->installation, hook)};
    subject.call_event = call_event_of(&hooks->installation->module->facts[hook->function], hook);
    if (hook->kind == HOOK_ENTRY)
        describe_entry(hooks->installation->module, hook->function, &subject);
    return x86_write_hook(out, hook, &hooks->runtime, &subject);
}

static struct patch_request request_for(const struct installation *installation,
                                        struct hook_context *hooks)
{
    return (struct patch_request){
        .plan = installation->module->planned->plan,
        .load_bias = installation->load_bias,
        .present_modes = installation->present_modes,
        .wanted_modes = installation->wanted_modes,
        .hooks_before_syscall = host_hooks_before_syscall,
        .hooks_after_syscall = host_hooks_after_syscall,
        .write_hook = write_hook,
        .hook_context = hooks,
    };
}

uint64_t install_area_bytes(const struct installation *installation)
{
    struct patch_request request = request_for(installation, nullptr);
    uint64_t trampolines = patch_trampoline_bytes(&request);
    uint64_t tables = trampolines / 2; // Origins, and unwind data.
    return trampolines ? align_up(LIVE_AREA_TRAMPOLINES + trampolines + tables, LIVE_PAGE_BYTES)
                       : 0;
}

void install_write_jump(struct code_buffer *out, uint64_t target)
{
    if (out->is_32_bit)
        x86_write_jump(out, X86_ALWAYS, target);
    else
        x86_write_thunk(&out->bytes, target);
}

bool install_thunks(struct host_process *process, uint64_t area, uint64_t runtime, bool is_32_bit)
{
    struct code_buffer thunks = {.address = area + LIVE_AREA_THUNKS, .is_32_bit = is_32_bit};
    install_write_jump(&thunks, runtime + runtime_header(is_32_bit)->near_stub);
    vec_extend_to(&thunks.bytes, LIVE_THUNK_BYTES);
    install_write_jump(&thunks, runtime + runtime_header(is_32_bit)->far_stub);
    bool is_written = host_process_write(process, thunks.address, buffer_view(&thunks.bytes));
    vec_free(&thunks.bytes);
    return is_written;
}

// Linux finds its way out of a trampoline by the origins, and 64-bit Windows by unwind data.
static void add_tables(const struct installation *installation, const struct patch *patch,
                       struct code_buffer *out, struct live_area *area)
{
    static_assert(sizeof(struct patch_origin) == sizeof(struct live_origin), "copied as they are");
    const struct planned_module *planned = installation->module->planned;
    area->origins = area->unwind_table = code_buffer_here(out);
    area->origin_count = planned->is_pe ? 0 : patch->origins.count;
    buffer_bytes(&out->bytes, patch->origins.items,
                 area->origin_count * sizeof(struct live_origin));
    area->unwind_count = planned->is_pe && !planned->is_32_bit
                             ? planned_module_unwind_table(planned, installation->load_bias, patch,
                                                           area->unwind_table, &out->bytes)
                             : 0;
}

static bool write_area(const struct installation *installation, struct host_process *process,
                       const struct patch *patch, uint64_t runtime, struct live_area *area)
{
    struct code_buffer tables = {.address = align_up(code_buffer_here(&patch->trampolines), 8)};
    add_tables(installation, patch, &tables, area);
    bool is_written =
        code_buffer_here(&tables) <= area->start + area->size &&
        install_thunks(process, area->start, runtime, installation->module->planned->is_32_bit) &&
        host_process_write(process, patch->trampolines.address,
                           buffer_view(&patch->trampolines.bytes)) &&
        host_process_write(process, tables.address, buffer_view(&tables.bytes));
    vec_free(&tables.bytes);
    return is_written;
}

// Edits go in by the run of neighbouring pages, and pages without any stay shared with the file.
static bool write_edits(struct host_process *process, const struct patch *patch)
{
    enum { LONGEST_RUN = 1 << 18 };
    struct buffer run = {};
    bool is_written = true;
    const struct patch_edit *edits = patch->edits.items;
    for (size_t first = 0, next; first < patch->edits.count && is_written; first = next) {
        uint64_t start = edits[first].address, end = start;
        for (next = first; next < patch->edits.count &&
                           edits[next].address < end + LIVE_PAGE_BYTES && end - start < LONGEST_RUN;
             next++)
            end = max_u64(end, edits[next].address + edits[next].size);
        vec_reserve(&run, end - start);
        run.count = end - start;
        is_written = host_process_read(process, start, run.items, run.count);
        for (size_t i = first; i < next; i++)
            memcpy(run.items + (edits[i].address - start), edits[i].bytes, edits[i].size);
        is_written = is_written && host_process_write(process, start, buffer_view(&run));
    }
    vec_free(&run);
    return is_written;
}

// A thread may stand at the start of a jump, unless that is one for a short jump to land on.
static bool is_in_edit(const void *context, uint64_t pc)
{
    enum { SHORT_JUMP = 0xeb };
    const struct patch *patch = context;
    vec_each (edit, &patch->edits)
        if ((pc > edit->address && pc < edit->address + edit->size) ||
            (edit->bytes[0] == SHORT_JUMP && pc == edit->address + 2 + (int8_t)edit->bytes[1]))
            return true;
    return false;
}

static bool write_edits_safely(const struct installation *installation,
                               struct host_process *process, const struct patch *patch)
{
    if (!installation->is_in_use || !host_can_pause_processes)
        return write_edits(process, patch);
    bool is_written = host_process_pause(process, is_in_edit, patch) && write_edits(process, patch);
    host_process_resume(process);
    return is_written;
}

bool install_patches(const struct installation *installation, struct host_process *process,
                     uint64_t runtime, struct live_area *area)
{
    struct module *module = installation->module;
    struct hook_context hooks = {installation,
                                 install_describe_runtime(area->start, module->planned->is_32_bit)};
    struct patch_request request = request_for(installation, &hooks);
    struct patch patch = {};
    patch_build(&request, area->start + LIVE_AREA_TRAMPOLINES, &patch);
    bool is_installed = write_area(installation, process, &patch, runtime, area) &&
                        write_edits_safely(installation, process, &patch);
    module->unseen_returns = (uint32_t)max_u64(module->unseen_returns, patch.unseen_returns);
    patch_free(&patch);
    for (uint32_t i = 0; is_installed && i < module->planned->function_count; i++)
        module->facts[i].was_instrumented |= installation->wanted_modes[i] == PATCH_FULL;
    return is_installed;
}
