#include "arch/plan.h"

enum { FUNCTION_ALIGNMENT = 16 };
enum { OPCODE_NO_OP = 0x90, OPCODE_JUMP = 0xe9, OPCODE_HOP = 0xeb, OPCODE_TRAP = 0xcc };

// A step's place when it has none, being a tail jump that needs no hook.
#define NO_PLACE UINT32_MAX

// A jump's distance, which ends at `end` in the trampolines, is known once all have their places.
struct fixup {
    uint32_t end;
    uint32_t function, step;
};

struct builder {
    const struct patch_request *request;
    const struct plan *plan;
    struct patch *patch;
    uint64_t base;    // Of the image, in the process.
    bool *is_written; // For each function.
    uint32_t *places; // For each step, where it is entered.
    VEC(struct fixup) fixups;
    // Of the function that is being written.
    const struct plan_function *function;
    uint32_t index;
    enum patch_mode mode;
};

static bool is_watched(const struct patch_request *request, const struct plan_step *step)
{
    if (step->kind == STEP_BEFORE_SYSCALL)
        return request->hooks_before_syscall((int32_t)step->argument);
    if (step->kind == STEP_AFTER_SYSCALL)
        return request->hooks_after_syscall((int32_t)step->argument);
    return step->kind == STEP_SWITCH || step->kind == STEP_MARK;
}

static bool gains_hooks(const struct patch_request *request, uint32_t index)
{
    const struct plan_function *function = &request->plan->functions.items[index];
    uint8_t mode = request->wanted_modes[index];
    if (mode <= request->present_modes[index] || !function->step_count)
        return false;
    if (mode > PATCH_WATCHED)
        return true;
    for (size_t i = 0; function->has_watched_sites && i < function->step_count; i++)
        if (is_watched(request, &request->plan->steps.items[function->first_step + i]))
            return true;
    return false;
}

// A function that lends its spare bytes must move out of them, even if it gets no hooks.
static bool *choose_functions(const struct patch_request *request)
{
    const struct plan *plan = request->plan;
    bool *is_written = memory_zeroed(plan->functions.count, sizeof *is_written);
    for (uint32_t i = 0; i < plan->functions.count; i++)
        if (gains_hooks(request, i))
            for (uint32_t next = i; next != NO_INDEX && !is_written[next];
                 next = plan->functions.items[next].lender)
                is_written[next] = next == i || request->present_modes[next] <= PATCH_WATCHED;
    return is_written;
}

uint64_t patch_trampoline_bytes(const struct patch_request *request)
{
    bool *is_written = choose_functions(request);
    uint64_t bytes = 0;
    for (size_t i = 0; i < request->plan->functions.count; i++) {
        const struct plan_function *function = &request->plan->functions.items[i];
        if (is_written[i])
            bytes += FUNCTION_ALIGNMENT + function->code_bytes +
                     (uint64_t)function->hook_count * HOOK_MAX_BYTES;
    }
    free(is_written);
    return bytes;
}

static void add_origin(struct builder *builder, size_t offset, uint32_t address)
{
    struct patch *patch = builder->patch;
    struct patch_origin origin = {(uint32_t)offset,
                                  (int32_t)(builder->base + address - patch->trampolines.address)};
    if (!patch->origins.count ||
        patch->origins.items[patch->origins.count - 1].address != origin.address)
        vec_push(&patch->origins, origin);
}

static struct x86_operand operand_of(const struct builder *builder, const struct plan_site *site)
{
    int64_t shift = site->base == X86_ABSOLUTE ? (int64_t)builder->base
                    : site->is_relocated       ? (int64_t)builder->request->load_bias
                                               : 0;
    return (struct x86_operand){site->is_memory, site->base,           site->index,
                                site->scale,     site->segment_prefix, site->displacement + shift};
}

static const struct plan_site *site_of(const struct builder *builder, const struct plan_step *step)
{
    return &builder->plan->sites.items[builder->function->first_site + step->argument];
}

static size_t write_hook(struct builder *builder, enum hook_kind kind, uint32_t dead,
                         const struct plan_step *step, const struct plan_site *site)
{
    struct hook hook = {
        .kind = kind,
        .frame = builder->mode != PATCH_FULL  ? HOOK_BORROWED
                 : builder->function->is_leaf ? HOOK_LEAF
                                              : HOOK_FRAMED,
        .function = builder->index,
        .dead_registers = (uint16_t)dead,
        .syscall_number = -1,
    };
    if (kind == HOOK_BEFORE_SYSCALL || kind == HOOK_AFTER_SYSCALL)
        hook.syscall_number = (int32_t)step->argument;
    if (site) {
        hook.operand = operand_of(builder, site);
        hook.saves_old_stack = site->saves_old_stack;
        hook.stack_adjustment = site->stack_adjustment;
        hook.dead_registers &= (uint16_t)~(X86_BIT(site->base) | X86_BIT(site->index));
    }
    builder->patch->unseen_returns += kind == HOOK_LEAVE && step->kind != STEP_LEAVE;
    return builder->request->write_hook(builder->request->hook_context,
                                        &builder->patch->trampolines, &hook);
}

static void add_to_field(uint8_t *field, size_t size, uint64_t amount)
{
    uint64_t value = 0;
    memcpy(&value, field, size);
    value += amount;
    memcpy(field, &value, size);
}

static void write_copy(struct builder *builder, const struct plan_step *step)
{
    struct code_buffer *out = &builder->patch->trampolines;
    size_t start = out->bytes.count;
    buffer_bytes(&out->bytes, code_image_bytes(builder->plan->image, step->address).data,
                 step->length);
    if (step->kind == STEP_COPY_RELATIVE) {
        add_to_field(out->bytes.items + start + step->detail, 4,
                     builder->base + step->address - (out->address + start));
    } else if (step->kind == STEP_COPY_RELOCATED) {
        for (uint32_t offsets = step->argument; offsets; offsets &= offsets - 1)
            add_to_field(out->bytes.items + start + __builtin_ctz(offsets),
                         builder->plan->image->convention->word_size, builder->request->load_bias);
    } else if (step->kind == STEP_COPY) {
        for (uint32_t starts = step->argument & ~1U; starts; starts &= starts - 1) {
            uint32_t offset = (uint32_t)__builtin_ctz(starts);
            add_origin(builder, start + offset, step->address + offset);
        }
    }
}

// The callee finds the return address that it would have had.
static void write_call(struct builder *builder, const struct plan_step *step)
{
    enum { PUSH_CONSTANT = 0x68, PUSH_FROM_RIP = 0x35ff };
    struct code_buffer *out = &builder->patch->trampolines;
    uint8_t word_size = builder->plan->image->convention->word_size;
    uint64_t return_address = builder->base + step->address + step->length;
    if (out->is_32_bit)
        buffer_uint(&out->bytes, PUSH_CONSTANT | return_address << 8, 5);
    else
        buffer_uint(&out->bytes, PUSH_FROM_RIP, 6);
    size_t push_end = out->bytes.count;
    if (step->kind == STEP_CALL) {
        add_origin(builder, push_end, step->argument);
        x86_write_jump(out, X86_ALWAYS, builder->base + step->argument);
    } else {
        struct x86_operand operand = operand_of(builder, site_of(builder, step));
        x86_write_indirect_jump(out, &operand, word_size);
    }
    if (!out->is_32_bit) {
        out->bytes.items[push_end - 4] = (uint8_t)(out->bytes.count - push_end);
        buffer_uint(&out->bytes, return_address, word_size);
    }
}

static void jump_to_step(struct builder *builder, uint8_t condition, uint32_t function,
                         uint32_t step)
{
    struct code_buffer *out = &builder->patch->trampolines;
    x86_write_jump(out, condition, 0);
    vec_push(&builder->fixups, (struct fixup){(uint32_t)out->bytes.count, function, step});
}

// False when the step is left out.
static bool write_tail(struct builder *builder, const struct plan_step *step)
{
    bool has_exits = builder->mode >= PATCH_BORROWED;
    if (step->kind == STEP_TAIL_OTHER) {
        const struct plan_site *site = site_of(builder, step);
        if (has_exits && site->is_memory)
            write_hook(builder, HOOK_TAIL, builder->function->dead_at_tail, step, site);
        else if (has_exits)
            write_hook(builder, HOOK_LEAVE, 0, step, nullptr);
        x86_write_jump(&builder->patch->trampolines, X86_ALWAYS, builder->base + site->target);
        return true;
    }
    if (has_exits && builder->request->wanted_modes[step->argument] < PATCH_BORROWED)
        write_hook(builder, HOOK_LEAVE, 0, step, nullptr);
    else if (step->is_detached)
        return false;
    jump_to_step(builder, X86_ALWAYS, step->argument, NO_INDEX);
    return true;
}

// Gives where it is entered.
static uint32_t write_hook_step(struct builder *builder, const struct plan_step *step)
{
    const struct plan_function *function = builder->function;
    uint32_t place = (uint32_t)builder->patch->trampolines.bytes.count;
    bool has_exits = builder->mode >= PATCH_BORROWED;
    uint32_t syscall_scratch = builder->plan->image->convention->syscall_scratch;
    if (step->kind == STEP_ENTRY && builder->mode == PATCH_FULL)
        return (uint32_t)write_hook(builder, HOOK_ENTRY, function->dead_at_entry, step, nullptr);
    if (step->kind == STEP_RETURN && has_exits)
        write_hook(builder, HOOK_RETURN, function->dead_at_exit, step, nullptr);
    else if (step->kind == STEP_RETURN)
        write_copy(builder, step);
    else if (step->kind == STEP_LEAVE && has_exits)
        write_hook(builder, HOOK_LEAVE, function->dead_at_exit, step, nullptr);
    else if (step->kind == STEP_INDIRECT_TAIL && has_exits)
        write_hook(builder, HOOK_TAIL, function->dead_at_tail, step, site_of(builder, step));
    else if (step->kind == STEP_MAYBE_TAIL && has_exits)
        write_hook(builder, HOOK_MAYBE_TAIL, 0, step, site_of(builder, step));
    else if (builder->mode == PATCH_UNCHANGED || !is_watched(builder->request, step))
        return place;
    else if (step->kind == STEP_SWITCH)
        write_hook(builder, HOOK_SWITCH, 0, step, site_of(builder, step));
    else if (step->kind == STEP_MARK)
        write_hook(builder, HOOK_MARK, 0, step, nullptr);
    else
        write_hook(builder,
                   step->kind == STEP_BEFORE_SYSCALL ? HOOK_BEFORE_SYSCALL : HOOK_AFTER_SYSCALL,
                   syscall_scratch, step, nullptr);
    return place;
}

// At an exit, unwind data may still place saved registers below the stack pointer, where the hook
// writes. That of the entry describes the same stack without them.
static uint32_t origin_of(const struct builder *builder, const struct plan_step *step)
{
    const struct plan_function *function = builder->function;
    bool follows_hook = step > &builder->plan->steps.items[function->first_step] &&
                        (step[-1].kind == STEP_LEAVE || step[-1].kind == STEP_INDIRECT_TAIL);
    bool is_exit = follows_hook || (step->kind >= STEP_TAIL && step->kind <= STEP_INDIRECT_TAIL);
    return is_exit && function->reason != REASON_NOT_CALLED ? function->address : step->address;
}

static uint32_t write_step(struct builder *builder, const struct plan_step *step)
{
    struct patch *patch = builder->patch;
    uint32_t place = (uint32_t)patch->trampolines.bytes.count;
    if (patch->origins.count &&
        patch->origins.items[patch->origins.count - 1].trampoline_offset == place)
        patch->origins.count--;
    add_origin(builder, place, origin_of(builder, step));
    switch (step->kind) {
    case STEP_COPY:
    case STEP_COPY_RELATIVE:
    case STEP_COPY_RELOCATED:
        write_copy(builder, step);
        return place;
    case STEP_CALL:
    case STEP_INDIRECT_CALL:
        write_call(builder, step);
        return place;
    case STEP_JUMP_TO_STEP:
        jump_to_step(builder, step->detail, builder->index, step->argument);
        return place;
    case STEP_JUMP_TO_ADDRESS:
        x86_write_jump(&patch->trampolines, step->detail, builder->base + step->argument);
        return place;
    case STEP_TAIL:
    case STEP_TAIL_OTHER:
        return write_tail(builder, step) ? place : NO_PLACE;
    default:
        return write_hook_step(builder, step);
    }
}

static void write_function(struct builder *builder, uint32_t index)
{
    struct buffer *bytes = &builder->patch->trampolines.bytes;
    const struct plan_function *function = &builder->plan->functions.items[index];
    builder->index = index;
    builder->function = function;
    builder->mode = builder->request->wanted_modes[index];
    while (bytes->count % FUNCTION_ALIGNMENT)
        buffer_uint(bytes, OPCODE_TRAP, 1);
    for (size_t i = function->first_step; i < function->first_step + function->step_count; i++)
        builder->places[i] = write_step(builder, &builder->plan->steps.items[i]);
}

static bool has_new_entry(const struct builder *builder, uint32_t index)
{
    return builder->is_written[index] && builder->request->wanted_modes[index] == PATCH_FULL;
}

// The address in the process of a function's step, or with NO_INDEX of the way into the function.
static uint64_t address_of(const struct builder *builder, uint32_t index, uint32_t step)
{
    const struct plan_function *function = &builder->plan->functions.items[index];
    if (step == NO_INDEX && !has_new_entry(builder, index))
        return builder->base + function->address;
    size_t number = function->first_step + (step == NO_INDEX ? 0 : step);
    if (builder->places[number] == NO_PLACE)
        return address_of(builder, builder->plan->steps.items[number].argument, NO_INDEX);
    return builder->patch->trampolines.address + builder->places[number];
}

static void add_edit(struct builder *builder, uint32_t address, uint64_t bytes, uint8_t size)
{
    struct patch *patch = builder->patch;
    uint64_t start = builder->base + address;
    vec_reserve(&patch->edits, patch->edits.count + 1);
    struct patch_edit *edit = &patch->edits.items[patch->edits.count++];
    *edit = (struct patch_edit){.address = start, .size = size};
    memcpy(edit->bytes, &bytes, sizeof bytes);
}

static void write_door(struct builder *builder, const struct plan_door *door)
{
    uint64_t start = builder->base + door->address;
    if (door->kind == DOOR_HOP) {
        uint64_t distance = (uint8_t)(door->target - (door->address + 2));
        add_edit(builder, door->address, OPCODE_HOP | distance << 8, 2);
    } else if (door->kind == DOOR_JUMP) {
        uint64_t distance =
            (uint32_t)(address_of(builder, door->function, door->target) - start - 5);
        add_edit(builder, door->address, OPCODE_JUMP | distance << 8, 5);
    } else if (door->kind == DOOR_NO_OP) {
        add_edit(builder, door->address, OPCODE_NO_OP, 1);
    } else if (door->kind == DOOR_DISTANCE) {
        add_edit(builder, door->address,
                 (uint32_t)(address_of(builder, door->function, door->target) - start - 4), 4);
    } else if (has_new_entry(builder, door->target)) {
        add_edit(builder, door->address,
                 (uint32_t)(address_of(builder, door->target, NO_INDEX) - start - 4), 4);
    }
}

void patch_build(const struct patch_request *request, uint64_t trampoline_address,
                 struct patch *patch)
{
    const struct plan *plan = request->plan;
    *patch = (struct patch){.trampolines = {.address = trampoline_address,
                                            .is_32_bit = plan->image->convention->word_size == 4}};
    struct builder builder = {
        .request = request,
        .plan = plan,
        .patch = patch,
        .base = request->load_bias + plan->image->base,
        .is_written = choose_functions(request),
        .places = memory_zeroed(plan->steps.count, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < plan->functions.count; i++)
        if (builder.is_written[i])
            write_function(&builder, i);
    vec_each (fixup, &builder.fixups) {
        uint64_t target = address_of(&builder, fixup->function, fixup->step);
        uint32_t distance = (uint32_t)(target - (trampoline_address + fixup->end));
        memcpy(patch->trampolines.bytes.items + fixup->end - 4, &distance, sizeof distance);
    }
    vec_each (door, &plan->doors)
        if (builder.is_written[door->function])
            write_door(&builder, door);
    vec_free(&builder.fixups);
    free(builder.is_written);
    free(builder.places);
}

void patch_free(struct patch *patch)
{
    vec_free(&patch->trampolines.bytes);
    vec_free(&patch->edits);
    vec_free(&patch->origins);
}
