#include "arch/stack_switch.h"

enum { MAX_HANDOVER_NODES = 96 };

// What happens between a switch and the instruction that hands control over.
struct handover {
    int64_t adjustment;
    uint32_t kept_registers; // Those that are read, or passed on, before they are set.
    bool comes_back;         // It is a call that is expected to return.
    enum x86_flow flow;      // FLOW_NEXT when no such instruction was found.
};

// False when the change is not a constant.
static bool add_stack_change(const struct x86_instruction *x, int word_size, int64_t *change)
{
    bool is_immediate = x->source == X86_NO_REGISTER && !(x->traits & X86_HAS_MEMORY);
    if (!(x->writes & X86_BIT(X86_RSP)))
        return true;
    if (x->operation == OP_PUSH)
        *change -= word_size;
    else if (x->operation == OP_POP && x->destination != X86_RSP)
        *change += word_size;
    else if (x->operation == OP_ADD && is_immediate)
        *change += x->immediate;
    else if (x->operation == OP_SUBTRACT && is_immediate)
        *change -= x->immediate;
    else if (x->operation == OP_ADDRESS && x->base == X86_RSP && x->index == X86_NO_REGISTER)
        *change += x->displacement;
    else
        return false;
    return true;
}

static struct handover follow_switch(const struct body *body, uint32_t index)
{
    const int word_size = body->convention->word_size;
    const struct node *node = &body->nodes.items[index];
    struct handover handover = {.flow = FLOW_NEXT};
    uint32_t set = 0, spent = 0;
    if (node->x.operation == OP_LEAVE) {
        handover.adjustment = word_size;
        set = X86_BIT(X86_RBP);
    }
    for (int count = 0; count < MAX_HANDOVER_NODES; count++) {
        if (node->x.flow == FLOW_JUMP)
            node = &body->nodes.items[node->destination];
        else if (node->ends_part)
            break;
        else
            node++;
        handover.kept_registers |= node->x.reads & ~set;
        bool jumps_out = node->x.flow == FLOW_JUMP && node->destination == NO_INDEX;
        if (jumps_out || x86_is_call(&node->x) || node->x.flow > FLOW_JUMP) {
            handover.flow = node->x.flow;
            handover.comes_back = x86_is_call(&node->x) && x86_falls_through(&node->x) &&
                                  !node->ends_part && node[1].x.flow < FLOW_TRAP &&
                                  node[1].x.operation != OP_PADDING;
            // Code that finds where to go in the old stack is returning, and hands nothing over.
            if (node->x.flow == FLOW_INDIRECT_JUMP && node->x.traits & X86_HAS_MEMORY &&
                node->x.base < X86_REGISTER_COUNT)
                spent = X86_BIT(node->x.base);
            break;
        }
        set |= node->x.writes;
        if (!add_stack_change(&node->x, word_size, &handover.adjustment))
            break;
    }
    handover.kept_registers = (handover.kept_registers | ~set) & ~spent;
    return handover;
}

static uint8_t source_register(const struct x86_instruction *x)
{
    if (x->operation == OP_LEAVE)
        return X86_RBP;
    return x->operation == OP_ADDRESS || x->base == X86_RBP ? x->base : x->source;
}

bool loads_stack_pointer(const struct x86_instruction *x)
{
    return x->operation == OP_LEAVE ||
           (x->destination == X86_RSP &&
            (x->operation == OP_MOVE || x->operation == OP_EXCHANGE || x->operation == OP_POP ||
             (x->operation == OP_ADDRESS && x->base != X86_RSP)));
}

static bool is_reloaded_after(const struct body *body, uint32_t index)
{
    size_t end = min_u64(body->nodes.count, index + MAX_HANDOVER_NODES);
    for (size_t i = index + 1; i < end; i++)
        if (loads_stack_pointer(&body->nodes.items[i].x))
            return true;
    return false;
}

static bool is_switch(struct body *body, const struct machine *machine, uint32_t index,
                      struct value value)
{
    const struct x86_instruction *x = &body->nodes.items[index].x;
    bool is_away = machine->registers[X86_RSP].kind == VALUE_FOREIGN_STACK;
    uint8_t source = source_register(x);
    if (!loads_stack_pointer(x) || value.kind == VALUE_UNSURE)
        return false;
    if (value.kind == VALUE_STACK)
        return is_away;
    if (value.kind == VALUE_FOREIGN_STACK)
        return !is_away;
    // libgcc's unwinder adds the distance to the handler's frame, and alloca adds a negative size.
    if (value.kind == VALUE_SHIFTED_STACK) {
        enum x86_flow flow = follow_switch(body, index).flow;
        return flow == FLOW_RETURN || flow == FLOW_INDIRECT_JUMP;
    }
    // A register that its caller would expect it to preserve: it continues some other code.
    if (source < X86_REGISTER_COUNT &&
        !(X86_BIT(source) & (machine->defined | body->convention->scratch))) {
        // MSVC calls a helper to make a frame that has handlers.
        if (!machine->is_guessed && !(body->convention->has_frame_handlers && machine->had_frame))
            body_limit(body, PATCH_WATCHED, REASON_NOT_CALLED);
        return false;
    }
    // The epilogue after an inline switch uses the frame pointer that the switch restored.
    return !is_away || source != X86_RBP ||
           (x->operation != OP_ADDRESS && x->traits & X86_HAS_MEMORY);
}

// Whether the code at the far side is given the old stack pointer.
static bool hands_over_stack(const struct machine *machine, const struct handover *handover)
{
    enum { NEAR_BYTES = 16 };
    struct value sp = machine->registers[X86_RSP];
    for (unsigned reg = 0; reg < X86_REGISTER_COUNT; reg++) {
        struct value value = machine->registers[reg];
        if (reg == X86_RSP || !(handover->kept_registers & X86_BIT(reg)) || !value_is_stack(value))
            continue;
        bool is_near = value.anchor == sp.anchor && value.number >= sp.number &&
                       (int64_t)value.number - sp.number <= NEAR_BYTES;
        bool will_return = handover->flow == FLOW_CALL || handover->flow == FLOW_INDIRECT_CALL;
        if ((is_near && machine->fresh & X86_BIT(reg)) || (reg == X86_RBP && will_return))
            return true;
    }
    return false;
}

static struct plan_site new_stack_operand(const struct body *body, const struct x86_instruction *x)
{
    if (x->operation == OP_LEAVE)
        return (struct plan_site){.base = X86_RBP, .index = X86_NO_REGISTER};
    if (x->operation == OP_POP)
        return (struct plan_site){.base = X86_RSP, .index = X86_NO_REGISTER, .is_memory = true};
    return site_of_source(body, x);
}

bool stack_switch_check(struct body *body, const struct machine *machine, uint32_t index,
                        struct value value)
{
    struct node *node = &body->nodes.items[index];
    bool was_switch = node->role == ROLE_SWITCH;
    node->role = ROLE_NONE;
    if (!is_switch(body, machine, index, value))
        return false;

    const int word_size = body->convention->word_size;
    struct handover handover = follow_switch(body, index);
    if (handover.flow == FLOW_RETURN)
        handover.adjustment += word_size;
    else if (handover.flow == FLOW_CALL || handover.flow == FLOW_INDIRECT_CALL)
        handover.adjustment -= value.kind == VALUE_STACK ? 0 : word_size;
    struct plan_site site = new_stack_operand(body, &node->x);
    site.stack_adjustment = (int16_t)handover.adjustment;
    site.saves_old_stack = value.kind != VALUE_SHIFTED_STACK &&
                           (machine->saved_stack ||
                            (value.kind != VALUE_STACK && hands_over_stack(machine, &handover)));
    // Code that finds its way back without having saved its stack has not left it. So does libffi.
    if (handover.comes_back && !site.saves_old_stack && value.kind != VALUE_STACK &&
        is_reloaded_after(body, index))
        return false;
    if (was_switch) {
        node->role = ROLE_SWITCH;
        body->sites.items[node->argument] = site;
    } else {
        body_add_site(body, node, ROLE_SWITCH, site);
    }
    return true;
}
