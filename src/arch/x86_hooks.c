#include "arch/x86_hooks.h"

#include "arch/x86_write.h"

enum {
    ADD = 0x03,
    CMP_MEMORY = 0x39,   // Memory against a register.
    CMP_REGISTER = 0x3b, // A register against memory.
    WITH_IMM32 = 0x81,
    WITH_IMM8 = 0x83,
    STORE = 0x89,
    LOAD = 0x8b,
    LEA = 0x8d,
    POP = 0x8f,
    STORE_IMM8 = 0xc6,
    STORE_IMM32 = 0xc7,
    SHIFT_ONCE = 0xd1,
    TEST_IMM32 = 0xf7,
    UNARY = 0xff,
};
enum { DO_ADD = 0, DO_INC = 0, DO_AND = 4, DO_SUB = 5, DO_SHR = 5, DO_PUSH = 6, DO_CMP = 7 };
enum {
    IF_NOT_BELOW = 3,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_NOT_ABOVE,
    IF_ABOVE,
    IF_NOT_LESS = 13,
    IF_GREATER = 15
};
enum { RET = 0xc3, CALL = 0xe8, JMP_SHORT = 0xeb, JCC_SHORT = 0x70 };

struct writing {
    struct code_buffer *out;
    const struct hook *hook;
    const struct hook_runtime *runtime;
    const struct hook_subject *subject;
    uint8_t scratch[2];
    bool is_borrowed[2]; // It is live, and is spilled meanwhile.
};

static struct x86_operand in_register(uint8_t reg)
{
    return (struct x86_operand){.base = reg, .index = X86_NO_REGISTER};
}

static struct x86_operand at(uint8_t base, int64_t offset)
{
    return (struct x86_operand){true, base, X86_NO_REGISTER, .displacement = offset};
}

static struct x86_operand in_thread(const struct writing *code, int32_t offset)
{
    const struct hook_system *system = &code->runtime->system;
    struct x86_operand operand = at(X86_NO_REGISTER, system->state + offset);
    operand.segment_prefix = system->segment_prefix;
    return operand;
}

static bool has_red_zone(const struct writing *code)
{
    return !code->runtime->system.scratch;
}

// A word for the hook's own use: on the stack where the system allows that, else in the thread.
static struct x86_operand scratch_word(const struct writing *code, int word, int32_t from_sp)
{
    return has_red_zone(code) ? at(X86_RSP, from_sp)
                              : in_thread(code, code->runtime->system.scratch + 8 * word);
}

static size_t here(const struct writing *code)
{
    return code->out->bytes.count;
}

static void put(const struct writing *code, uint64_t value, size_t size)
{
    buffer_uint(&code->out->bytes, value, size);
}

static void op(const struct writing *code, unsigned opcode, uint8_t reg, struct x86_operand operand)
{
    x86_write_instruction(code->out, opcode, reg, &operand, 0);
}

static void with_constant(const struct writing *code, unsigned width, uint8_t operation,
                          struct x86_operand operand, int32_t value)
{
    bool is_small = value == (int8_t)value;
    op(code, (is_small ? WITH_IMM8 : WITH_IMM32) | width, operation, operand);
    put(code, (uint32_t)value, is_small ? 1 : 4);
}

static void store_constant(const struct writing *code, struct x86_operand operand, uint32_t value)
{
    op(code, STORE_IMM32 | X86_32_BIT, 0, operand);
    put(code, value, 4);
}

// Gives the place after the jump, for `land`.
static size_t jump_ahead(const struct writing *code, uint8_t condition)
{
    put(code, condition == X86_ALWAYS ? JMP_SHORT : JCC_SHORT | condition, 2);
    return here(code);
}

// Likewise, for `land_far`.
static size_t jump_far_ahead(const struct writing *code, uint8_t condition)
{
    x86_write_jump(code->out, condition, 0);
    return here(code);
}

static void jump_back(const struct writing *code, uint8_t condition, size_t target)
{
    if (here(code) + 2 - target > -INT8_MIN) {
        x86_write_jump(code->out, condition, code->out->address + target);
        return;
    }
    size_t end = jump_ahead(code, condition);
    code->out->bytes.items[end - 1] = (uint8_t)(target - end);
}

static void land(const struct writing *code, size_t jump)
{
    code->out->bytes.items[jump - 1] = (uint8_t)(here(code) - jump);
}

static void land_far(const struct writing *code, size_t jump)
{
    uint32_t distance = (uint32_t)(here(code) - jump);
    memcpy(code->out->bytes.items + jump - 4, &distance, 4);
}

static void choose_scratch(struct writing *code, unsigned count)
{
    // Shorter encodings first. None needs an extra byte as a base.
    static const uint8_t preferred[] = {X86_RAX, X86_RCX, X86_RDX, X86_RSI, X86_RDI,
                                        X86_R11, X86_R10, X86_R9,  X86_R8};
    unsigned chosen = 0;
    for (int borrowing = 0; borrowing < 2; borrowing++) {
        for (size_t i = 0; i < COUNT_OF(preferred) && chosen < count; i++) {
            if (code->out->is_32_bit && preferred[i] >= X86_R8)
                break;
            bool is_live = !(code->hook->dead_registers >> preferred[i] & 1);
            if (is_live == borrowing) {
                code->is_borrowed[chosen] = is_live;
                code->scratch[chosen++] = preferred[i];
            }
        }
    }
}

static void move_scratch(const struct writing *code, unsigned direction)
{
    for (int i = 0; i < 2; i++)
        if (code->is_borrowed[i])
            op(code, direction, code->scratch[i], scratch_word(code, HOOK_SPILL + i, -8 - 8 * i));
}

static void call(const struct writing *code, uint64_t target)
{
    put(code, CALL, 1);
    put(code, target - (code_buffer_here(code->out) + 4), 4);
}

// The stack pointer stays where it is, so that a backtrace is true at every instruction.
static void call_near(const struct writing *code, uint32_t event)
{
    store_constant(code, scratch_word(code, HOOK_EVENT, -16), event);
    call(code, code->runtime->near_thunk);
}

static void call_far(const struct writing *code, bool passes_operand)
{
    int32_t shift = has_red_zone(code) ? code->runtime->far_hook_bytes : 0;
    struct x86_operand event = scratch_word(code, HOOK_EVENT, 0);
    if (shift)
        op(code, LEA, X86_RSP, at(X86_RSP, -shift));
    if (passes_operand) {
        op(code, STORE, X86_RAX, event);
        x86_write_load(code->out, X86_RAX, &code->hook->operand, shift);
        op(code, STORE, X86_RAX, scratch_word(code, HOOK_OPERAND, 8));
        op(code, LOAD, X86_RAX, event);
    }
    store_constant(code, event, (uint32_t)code->subject->event);
    event.displacement += 4;
    if (code->hook->kind == HOOK_MAYBE_TAIL)
        store_constant(code, event, (uint32_t)(code->subject->event >> 32));
    call(code, code->runtime->far_thunk);
}

static uint8_t entry_sp(const struct writing *code)
{
    return code->subject->sp_is_operand ? code->hook->operand.base : X86_RSP;
}

static void call_for_frame(const struct writing *code)
{
    if (code->subject->sp_is_operand)
        call_far(code, true);
    else
        call_near(code, (uint32_t)code->subject->event);
}

static void compare_clock(const struct writing *code)
{
    op(code, LOAD | X86_32_BIT, code->scratch[0],
       at(X86_ABSOLUTE, (int64_t)code->runtime->clock_address));
    op(code, CMP_REGISTER | X86_32_BIT, code->scratch[0],
       in_thread(code, code->runtime->seen_clock));
}

static void compare_slot(const struct writing *code, uint8_t row, uint32_t function)
{
    with_constant(code, X86_32_BIT, DO_CMP, at(row, code->subject->slot_offset), (int32_t)function);
}

static void say_running(const struct writing *code, uint8_t row)
{
    op(code, STORE | X86_32_BIT, row, in_thread(code, code->runtime->running));
}

static void push_frame(const struct writing *code, uint8_t top, uint8_t row)
{
    const struct hook_runtime *runtime = code->runtime;
    op(code, LOAD | X86_32_BIT, row,
       at(row, code->subject->slot_offset + runtime->slot_callee_row));
    with_constant(code, 0, DO_ADD, in_register(top), runtime->frame_bytes);
    op(code, STORE, entry_sp(code), at(top, 0));
    op(code, STORE | X86_32_BIT, row, at(top, runtime->frame_row));
    op(code, STORE, top, in_thread(code, runtime->top));
    say_running(code, row);
}

// Moves on to the call's next slot, and gives the jump to take when there is one. Otherwise control
// falls out of the end.
static size_t write_next_probe(const struct writing *code, uint8_t row)
{
    compare_slot(code, row, 0);
    size_t is_empty = jump_ahead(code, IF_EQUAL);
    with_constant(code, 0, DO_ADD, in_register(row), code->runtime->slot_bytes);
    op(code, TEST_IMM32 | X86_32_BIT, 0, in_register(row));
    put(code, (uint32_t)code->runtime->row_bytes - 1, 4);
    size_t has_more = jump_far_ahead(code, IF_NOT_EQUAL);
    land(code, is_empty);
    return has_more;
}

static void count_call(const struct writing *code, struct x86_operand calls)
{
    op(code, UNARY, DO_INC, calls);
    if (!code->out->is_32_bit)
        return;
    size_t has_no_carry = jump_ahead(code, IF_NOT_EQUAL);
    calls.displacement += 4;
    op(code, UNARY, DO_INC, calls);
    land(code, has_no_carry);
}

// The rare cases come first, so that the common one falls out of the end.
static size_t write_counted_entry(struct writing *code, size_t jump_to_entry)
{
    const struct hook_runtime *runtime = code->runtime;
    bool is_leaf = code->hook->frame == HOOK_LEAF;
    choose_scratch(code, is_leaf ? 1 : 2);
    uint8_t top = code->scratch[0], row = code->scratch[!is_leaf];

    size_t next_probe = here(code);
    size_t has_more = write_next_probe(code, row);
    size_t slow = here(code);
    move_scratch(code, LOAD);
    call_for_frame(code);
    size_t done = jump_far_ahead(code, X86_ALWAYS);
    put(code, runtime->entry_signature, 4);

    size_t entry = here(code);
    if (jump_to_entry)
        land(code, jump_to_entry);
    op(code, STORE_IMM8 | X86_32_BIT, 0, in_thread(code, runtime->running));
    put(code, runtime->running_hook, 1);
    move_scratch(code, STORE);
    compare_clock(code);
    jump_back(code, IF_NOT_EQUAL, slow);
    op(code, LOAD, top, in_thread(code, runtime->top));
    if (!is_leaf) {
        op(code, CMP_REGISTER, top, in_thread(code, runtime->last_frame));
        jump_back(code, IF_NOT_BELOW, slow);
    }
    op(code, LOAD | X86_32_BIT, row, at(top, runtime->frame_row));
    op(code, ADD, row, in_thread(code, runtime->slots));
    land_far(code, has_more);
    compare_slot(code, row, code->subject->function);
    jump_back(code, IF_NOT_EQUAL, next_probe);
    count_call(code, at(row, code->subject->slot_offset + runtime->slot_calls));
    if (is_leaf)
        store_constant(code, in_thread(code, runtime->running), code->subject->running);
    else
        push_frame(code, top, row);
    move_scratch(code, LOAD);
    land_far(code, done);
    return entry;
}

static void remember_argument(const struct writing *code, int index)
{
    struct x86_operand place = in_thread(code, code->runtime->lock_arguments + 8 * index);
    if (code->out->is_32_bit) {
        op(code, UNARY, DO_PUSH, at(X86_RSP, 4 + 4 * index));
        op(code, POP, 0, place);
    } else {
        op(code, STORE, code->runtime->system.arguments[index], place);
    }
}

static void write_duties(const struct writing *code)
{
    const struct hook_subject *subject = code->subject;
    const uint8_t *arguments = code->runtime->system.arguments;
    if (subject->lock_kind) {
        store_constant(code, in_thread(code, code->runtime->lock_kind), subject->lock_kind);
        remember_argument(code, 0);
        remember_argument(code, 1);
    }
    if (subject->role_test == HOOK_ROLE_ALWAYS) {
        call_near(code, subject->role_event);
    } else if (subject->role_test != HOOK_ROLE_NEVER) {
        with_constant(code, X86_32_BIT, DO_CMP, at(arguments[0], 0), 0);
        size_t skip = jump_ahead(code, subject->role_test == HOOK_ROLE_IF_NEGATIVE ? IF_NOT_LESS
                                                                                   : IF_GREATER);
        call_near(code, subject->role_event);
        land(code, skip);
    }
}

static size_t write_entry(struct writing *code)
{
    const struct hook_subject *subject = code->subject;
    if (subject->is_counted && !subject->lock_kind && subject->role_test == HOOK_ROLE_NEVER)
        return write_counted_entry(code, 0);
    put(code, code->runtime->entry_signature, 4);
    size_t entry = here(code);
    write_duties(code);
    if (subject->is_counted)
        write_counted_entry(code, jump_ahead(code, X86_ALWAYS));
    return entry;
}

// Gives the jump to the hook's end, unless it returns.
static size_t resume_caller(const struct writing *code, uint8_t top)
{
    op(code, LOAD | X86_32_BIT, top, at(top, code->runtime->frame_row));
    say_running(code, top);
    move_scratch(code, LOAD);
    if (code->hook->kind != HOOK_RETURN)
        return jump_ahead(code, X86_ALWAYS);
    put(code, RET, 1);
    return 0;
}

// Pops every frame that has this stack pointer: the function's own, and those that tail-called it.
// A stamped frame's pointer is lower, so it goes to the runtime; a higher one is the caller's.
static void write_exit(struct writing *code)
{
    const struct hook_runtime *runtime = code->runtime;
    bool returns = code->hook->kind == HOOK_RETURN;
    bool expects_frame = code->hook->frame != HOOK_LEAF;
    choose_scratch(code, 1);
    uint8_t top = code->scratch[0];

    move_scratch(code, STORE);
    compare_clock(code);
    size_t clock_changed = jump_ahead(code, IF_NOT_EQUAL);
    op(code, LOAD, top, in_thread(code, runtime->top));
    op(code, CMP_MEMORY, entry_sp(code), at(top, 0));
    size_t surprise = jump_ahead(code, expects_frame ? IF_NOT_EQUAL : IF_NOT_ABOVE);
    size_t done = here(code), past = 0;
    if (!expects_frame)
        past = resume_caller(code, top);
    size_t pop = here(code);
    with_constant(code, 0, DO_SUB, in_register(top), runtime->frame_bytes);
    op(code, CMP_MEMORY, entry_sp(code), at(top, 0));
    size_t more = jump_ahead(code, IF_NOT_ABOVE);
    op(code, STORE, top, in_thread(code, runtime->top));
    if (expects_frame) {
        done = here(code);
        past = resume_caller(code, top);
    } else {
        jump_back(code, X86_ALWAYS, done);
    }

    land(code, surprise);
    land(code, more);
    jump_back(code, IF_EQUAL, pop);
    jump_back(code, IF_ABOVE, done);
    land(code, clock_changed);
    move_scratch(code, LOAD);
    call_for_frame(code);
    if (returns)
        put(code, RET, 1);
    else
        land(code, past);
}

// `offset` is a register, which may be changed.
static struct x86_operand tail_target_at(const struct writing *code, uint8_t offset)
{
    struct x86_operand table = in_thread(code, code->runtime->tail_targets);
    if (has_red_zone(code)) {
        table.base = offset;
        return table;
    }
    op(code, ADD, offset, table);
    return at(offset, 0);
}

// Nothing is to be done when the target is known to have an entry hook, or there is no frame.
static void write_tail(struct writing *code)
{
    const struct hook_runtime *runtime = code->runtime;
    choose_scratch(code, 2);
    uint8_t target = code->scratch[0], other = code->scratch[1];
    size_t is_new_thread = 0;
    if (!has_red_zone(code)) {
        with_constant(code, 0, DO_CMP, in_thread(code, runtime->top), 0);
        is_new_thread = jump_far_ahead(code, IF_EQUAL);
    }
    move_scratch(code, STORE);
    x86_write_load(code->out, target, &code->hook->operand, 0);
    op(code, LOAD | X86_32_BIT, other, in_register(target));
    op(code, SHIFT_ONCE | X86_32_BIT, DO_SHR, in_register(other));
    with_constant(code, X86_32_BIT, DO_AND, in_register(other),
                  (runtime->tail_target_count - 1) * 8);
    op(code, CMP_REGISTER, target, tail_target_at(code, other));
    size_t is_known = jump_ahead(code, IF_EQUAL);
    op(code, LOAD, other, in_thread(code, runtime->top));
    op(code, CMP_MEMORY, X86_RSP, at(other, 0));
    size_t has_no_frame = jump_ahead(code, IF_ABOVE);
    move_scratch(code, LOAD);
    call_far(code, true);
    move_scratch(code, STORE);
    land(code, is_known);
    land(code, has_no_frame);
    move_scratch(code, LOAD);
    if (is_new_thread)
        land_far(code, is_new_thread);
}

size_t x86_write_hook(struct code_buffer *out, const struct hook *hook,
                      const struct hook_runtime *runtime, const struct hook_subject *subject)
{
    struct writing code = {.out = out, .hook = hook, .runtime = runtime, .subject = subject};
    size_t start = here(&code);
    if (hook->kind == HOOK_ENTRY)
        start = write_entry(&code);
    if (subject->call_event)
        call_near(&code, subject->call_event);
    if (hook->kind == HOOK_ENTRY)
        return start;
    if (hook->kind == HOOK_RETURN || hook->kind == HOOK_LEAVE)
        write_exit(&code);
    else if (hook->kind == HOOK_TAIL)
        write_tail(&code);
    else
        call_far(&code, hook->kind == HOOK_MAYBE_TAIL || hook->kind == HOOK_SWITCH);
    return start;
}

void x86_write_thunk(struct buffer *out, uint64_t target)
{
    buffer_bytes(out, "\xff\x25\0\0\0\0", 6); // jmp *0(%rip)
    buffer_uint(out, target, 8);
}
