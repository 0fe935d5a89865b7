#include "arch/values.h"

#include "arch/stack_switch.h"

enum { MAX_SLOTS = 256 };

static const struct value opaque = {.kind = VALUE_OPAQUE};

static struct value value_of(enum value_kind kind, uint32_t number)
{
    return (struct value){.kind = kind, .number = (int32_t)number};
}

static struct value anchored(enum value_kind kind, uint32_t node, unsigned reg)
{
    return (struct value){.kind = kind, .anchor = (node + 1) * X86_REGISTER_COUNT + reg};
}

int32_t machine_height(const struct machine *machine)
{
    struct value sp = machine->registers[X86_RSP];
    if (sp.kind == VALUE_FOREIGN_STACK)
        return HEIGHT_FOREIGN;
    if (sp.kind != VALUE_STACK || !height_is_known(sp.number))
        return HEIGHT_UNKNOWN;
    return sp.anchor ? HEIGHT_VARIABLE : -sp.number;
}

static struct value offset_by(struct value value, int64_t offset)
{
    if (value_is_stack(value) || value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS)
        value.number = (int32_t)(value.number + offset);
    else if (offset && value.kind != VALUE_UNSURE && value.kind != VALUE_COMPUTED_CODE)
        return opaque;
    return value;
}

static bool is_code(const struct evaluator *evaluator, struct value value)
{
    const struct survey *survey = evaluator->body->survey;
    return value.kind == VALUE_COMPUTED_CODE ||
           (value.kind == VALUE_ADDRESS && (uint32_t)value.number < survey->image->size &&
            address_set_has(survey->instructions, (uint32_t)value.number));
}

static struct value sum(const struct evaluator *evaluator, struct value a, struct value b)
{
    if (value_is_stack(b) || (b.kind == VALUE_TABLE_OFFSET && !value_is_stack(a))) {
        struct value first = a;
        a = b;
        b = first;
    }
    if (value_is_stack(a))
        return a.kind == VALUE_FOREIGN_STACK ? a : value_of(VALUE_SHIFTED_STACK, 0);
    if (a.kind == VALUE_TABLE_OFFSET) {
        bool is_table = !a.number && b.kind == VALUE_ADDRESS;
        return value_of(VALUE_TABLE_TARGET, (uint32_t)(is_table ? b.number : a.number));
    }
    if (is_code(evaluator, a) || is_code(evaluator, b))
        return value_of(VALUE_COMPUTED_CODE, 0);
    return a.kind == VALUE_UNSURE ? a : opaque;
}

static struct value base_value(const struct machine *machine, const struct x86_instruction *x)
{
    if (x->segment_prefix)
        return opaque;
    if (x->base < X86_REGISTER_COUNT && !x->target)
        return offset_by(machine->registers[x->base], x->displacement);
    return x->target ? value_of(VALUE_ADDRESS, x->target) : opaque;
}

static struct value address_value(const struct evaluator *evaluator, const struct machine *machine,
                                  const struct x86_instruction *x)
{
    struct value base = base_value(machine, x);
    if (x->target && x->base < X86_REGISTER_COUNT)
        base = sum(evaluator, base, machine->registers[x->base]);
    return x->index == X86_NO_REGISTER ? base : sum(evaluator, base, machine->registers[x->index]);
}

// The table that a memory operand indexes, or zero.
static uint32_t table_of(const struct machine *machine, const struct x86_instruction *x)
{
    struct value base = base_value(machine, x);
    if (x->index == X86_NO_REGISTER)
        return x->base < X86_REGISTER_COUNT ? x->target : 0;
    if (base.kind != VALUE_ADDRESS && x->scale == 1)
        base = machine->registers[x->index];
    return base.kind == VALUE_ADDRESS ? (uint32_t)base.number : 0;
}

static struct frame_slot *find_slot(const struct evaluator *evaluator, struct value address)
{
    vec_each (slot, &evaluator->slots)
        if (value_equal(slot->address, address))
            return slot;
    return nullptr;
}

static uint64_t slot_bit(const struct evaluator *evaluator, const struct frame_slot *slot)
{
    size_t index = (size_t)(slot - evaluator->slots.items);
    return index < 64 ? UINT64_C(1) << index : 0;
}

static struct value load_slot(const struct evaluator *evaluator, const struct machine *machine,
                              struct value address)
{
    const struct frame_slot *slot = find_slot(evaluator, address);
    if (slot)
        return machine->reused_slots & slot_bit(evaluator, slot) ? opaque : slot->value;
    bool is_exact = address.kind == VALUE_STACK && !address.anchor;
    return is_exact || !evaluator->slots.count ? opaque : value_of(VALUE_UNSURE, 0);
}

static void store(struct evaluator *evaluator, struct machine *machine, struct value address,
                  struct value value)
{
    if (!value_is_stack(address)) {
        machine->saved_stack |= value_is_stack(value);
        return;
    }
    struct frame_slot *slot = find_slot(evaluator, address);
    if (slot && value_is_stack(value)) {
        slot->value = value;
        machine->reused_slots &= ~slot_bit(evaluator, slot);
    } else if (slot && value.kind != VALUE_UNSURE && address.kind == VALUE_STACK) {
        machine->reused_slots |= slot_bit(evaluator, slot);
    } else if (value_is_stack(value) && evaluator->tracks_slots &&
               evaluator->slots.count < MAX_SLOTS) {
        vec_push(&evaluator->slots, (struct frame_slot){address, value});
    }
}

struct value evaluate_source(const struct evaluator *evaluator, const struct machine *machine,
                             const struct x86_instruction *x)
{
    if (x->source != X86_NO_REGISTER)
        return machine->registers[x->source];
    if (!(x->traits & X86_HAS_MEMORY))
        return x->target ? value_of(VALUE_ADDRESS, x->target)
                         : value_of(VALUE_NUMBER, (uint32_t)x->immediate);
    struct value address = address_value(evaluator, machine, x);
    if (value_is_stack(address))
        return load_slot(evaluator, machine, address);
    uint32_t table = table_of(machine, x);
    if (table)
        return value_of(VALUE_TABLE_POINTER, table);
    bool may_be_frame = x->base == X86_RSP || x->base == X86_RBP;
    return address.kind == VALUE_UNSURE && may_be_frame ? address : opaque;
}

static struct value narrow_source(const struct machine *machine, const struct x86_instruction *x)
{
    if (x->source == X86_NO_REGISTER)
        return value_of(VALUE_TABLE_OFFSET, table_of(machine, x));
    struct value value = machine->registers[x->source];
    bool is_small = value.kind == VALUE_NUMBER && value.number >= 0 && value.number <= INT16_MAX;
    return is_small || value.kind == VALUE_TABLE_OFFSET ? value : opaque;
}

static bool has_immediate_source(const struct x86_instruction *x)
{
    return x->source == X86_NO_REGISTER && !(x->traits & X86_HAS_MEMORY) && !x->target;
}

// A stack address that is lowered or aligned stays in the frame.
static struct value lowered(struct value value, struct value amount, uint32_t node)
{
    if (value_is_stack(value) && !value_is_stack(amount))
        return anchored(value.kind, node, 0);
    return value.kind == VALUE_UNSURE ? value : opaque;
}

// The new value of the destination register, for the operations that change nothing else.
static struct value result_of(const struct evaluator *evaluator, const struct machine *machine,
                              const struct x86_instruction *x, uint32_t node)
{
    struct value old = machine->registers[x->destination];
    if (x->operation == OP_ADDRESS)
        return address_value(evaluator, machine, x);
    if (x->operation == OP_NARROW_MOVE)
        return narrow_source(machine, x);
    struct value source = evaluate_source(evaluator, machine, x);
    switch (x->operation) {
    case OP_CONSTANT:
        return x->source == X86_NO_REGISTER ? source : value_of(VALUE_NUMBER, 0);
    case OP_ADD:
        return has_immediate_source(x) ? offset_by(old, x->immediate) : sum(evaluator, old, source);
    case OP_SUBTRACT:
        if (has_immediate_source(x))
            return offset_by(old, -(int64_t)x->immediate);
        if (value_is_stack(old) && source.kind == VALUE_NUMBER)
            return offset_by(old, -(int64_t)source.number);
        return is_code(evaluator, old) ? value_of(VALUE_COMPUTED_CODE, 0)
                                       : lowered(old, source, node);
    case OP_ALIGN:
        return has_immediate_source(x) && x->immediate >= 0 ? opaque : lowered(old, source, node);
    case OP_SELECT:
        return value_is_stack(old) && value_is_stack(source) ? lowered(old, opaque, node) : opaque;
    default:
        return source;
    }
}

static void set_stack_pointer(struct evaluator *evaluator, struct machine *machine, uint32_t node,
                              struct value value)
{
    struct value *sp = &machine->registers[X86_RSP];
    enum value_kind kind = sp->kind;
    if (stack_switch_check(evaluator->body, machine, node, value)) {
        machine->saved_stack = false;
        kind = value.kind == VALUE_STACK ? VALUE_STACK : VALUE_FOREIGN_STACK;
    }
    bool is_known = value.kind == kind || value.kind == VALUE_STACK || value.kind == VALUE_UNSURE;
    *sp = is_known ? value : kind == VALUE_UNSURE ? *sp : anchored(kind, node, X86_RSP);
}

static void set_register(struct evaluator *evaluator, struct machine *machine, uint32_t node,
                         uint8_t reg, struct value value)
{
    if (reg == X86_RSP)
        set_stack_pointer(evaluator, machine, node, value);
    else if (reg != X86_NO_REGISTER)
        machine->registers[reg] = value;
}

static void pop_into(struct evaluator *evaluator, struct machine *machine, uint32_t node,
                     uint8_t reg)
{
    struct value *sp = &machine->registers[X86_RSP];
    struct value value = load_slot(evaluator, machine, *sp);
    if (reg != X86_RSP)
        *sp = offset_by(*sp, evaluator->body->convention->word_size);
    set_register(evaluator, machine, node, reg, value);
}

static void exchange(struct evaluator *evaluator, struct machine *machine, uint32_t node)
{
    const struct x86_instruction *x = &evaluator->body->nodes.items[node].x;
    struct value old = machine->registers[x->destination];
    struct value source = evaluate_source(evaluator, machine, x);
    if (x->source == X86_NO_REGISTER)
        store(evaluator, machine, address_value(evaluator, machine, x), old);
    else
        machine->registers[x->source] = old;
    machine->fresh |= x->writes;
    set_register(evaluator, machine, node, x->destination, source);
}

static void forget(struct machine *machine, uint32_t registers, uint32_t node)
{
    struct value sp = machine->registers[X86_RSP];
    for (uint32_t left = registers; left; left &= left - 1)
        machine->registers[__builtin_ctz(left)] = opaque;
    if (registers & X86_BIT(X86_RSP))
        machine->registers[X86_RSP] = lowered(sp, opaque, node);
}

// A compiler reads no register that the callee changes, so only results and numbers are dropped.
static void return_from_call(const struct convention *convention, struct machine *machine,
                             uint32_t node)
{
    forget(machine, convention->results | (convention->callees_pop ? X86_BIT(X86_RSP) : 0), node);
    for (uint32_t left = convention->scratch; left; left &= left - 1)
        if (machine->registers[__builtin_ctz(left)].kind == VALUE_NUMBER)
            machine->registers[__builtin_ctz(left)] = opaque;
    machine->defined |= X86_BIT(X86_RAX) | X86_FLAGS;
    machine->fresh = 0;
    machine->saved_stack = false;
}

// On Windows a large frame is made by `mov eax, SIZE; call __chkstk; sub rsp, rax`.
static bool probes_stack(const struct node *call)
{
    return !call->ends_part && call[1].x.operation == OP_SUBTRACT &&
           call[1].x.destination == X86_RSP && call[1].x.source == X86_RAX;
}

void evaluate(struct evaluator *evaluator, struct machine *machine, uint32_t node)
{
    const struct convention *convention = evaluator->body->convention;
    const struct x86_instruction *x = &evaluator->body->nodes.items[node].x;
    struct value *sp = &machine->registers[X86_RSP];
    switch (x->operation) {
    case OP_PADDING:
    case OP_MARK:
    case OP_DATA:
        return;
    case OP_OTHER:
        if (x86_is_call(x)) {
            if (!probes_stack(&evaluator->body->nodes.items[node]))
                return_from_call(convention, machine, node);
            return;
        }
        forget(machine, x->writes, node);
        break;
    case OP_STORE:
        if (evaluator->slots.count || value_is_stack(machine->registers[x->source]))
            store(evaluator, machine, address_value(evaluator, machine, x),
                  machine->registers[x->source]);
        break;
    case OP_PUSH: {
        struct value value = evaluate_source(evaluator, machine, x);
        *sp = offset_by(*sp, -convention->word_size);
        store(evaluator, machine, *sp, value);
        break;
    }
    case OP_POP:
        pop_into(evaluator, machine, node, x->destination);
        break;
    case OP_LEAVE:
        set_stack_pointer(evaluator, machine, node, machine->registers[X86_RBP]);
        pop_into(evaluator, machine, node, X86_RBP);
        break;
    case OP_EXCHANGE:
        exchange(evaluator, machine, node);
        break;
    default:
        set_register(evaluator, machine, node, x->destination,
                     result_of(evaluator, machine, x, node));
    }
    machine->defined |= x->defines;
    machine->fresh |= x->writes;
}

// A register that holds a stack address on one path is either unset or the same on the others.
static struct value merged(struct value a, struct value b, uint32_t node, unsigned reg)
{
    if (a.kind < b.kind) {
        struct value first = a;
        a = b;
        b = first;
    }
    if (value_is_stack(a))
        return value_is_stack(b) ? anchored(a.kind, node, reg) : a;
    if (a.kind == VALUE_COMPUTED_CODE)
        return a;
    if (a.kind == b.kind && (a.kind == VALUE_TABLE_OFFSET || a.kind == VALUE_TABLE_TARGET))
        return value_of(a.kind, 0);
    return a.kind == VALUE_UNSURE ? a : b.kind == VALUE_UNSURE ? b : opaque;
}

bool machine_merge(struct machine *into, const struct machine *from, uint32_t node)
{
    bool changed = into->defined & ~from->defined || into->reused_slots & ~from->reused_slots ||
                   (from->saved_stack && !into->saved_stack) ||
                   (from->had_frame && !into->had_frame);
    into->defined &= from->defined;
    into->reused_slots &= from->reused_slots;
    into->saved_stack |= from->saved_stack;
    into->had_frame |= from->had_frame;
    for (unsigned reg = 0; reg < X86_REGISTER_COUNT; reg++) {
        struct value *value = &into->registers[reg];
        if (value_is_stack(*value) != value_is_stack(from->registers[reg]) ||
            !(from->fresh & X86_BIT(reg))) {
            changed |= value_is_stack(*value) && reg != X86_RSP && into->fresh & X86_BIT(reg);
            into->fresh &= ~X86_BIT(reg);
        }
        if (value_equal(*value, from->registers[reg]))
            continue;
        struct value both = merged(*value, from->registers[reg], node, reg);
        changed |= !value_equal(both, *value);
        *value = both;
    }
    return changed;
}
