#include "arch/flow.h"

#include "arch/stack_switch.h"
#include "base/sort.h"

// Far above what real code needs. It keeps damaged input from taking quadratic time.
enum { WORK_PER_NODE = 200, BASE_WORK = 1 << 20 };

enum edge {
    EDGE_SURE,
    EDGE_IF_CONSISTENT, // Imagined if it would arrive with a different stack height.
};

static void push_pending(struct flow *flow, uint32_t node)
{
    vec_push(&flow->pending, node);
    uint32_t *heap = flow->pending.items;
    size_t at = flow->pending.count - 1;
    for (; at && heap[(at - 1) / 2] > node; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = node;
}

static uint32_t pop_pending(struct flow *flow)
{
    uint32_t *heap = flow->pending.items;
    size_t count = --flow->pending.count, at = 0;
    uint32_t lowest = heap[0], last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return lowest;
}

static void arrive(struct flow *flow, uint32_t index, const struct machine *machine, enum edge edge)
{
    struct node *node = &flow->evaluator.body->nodes.items[index];
    flow->work_left--;
    if (!node->state) {
        vec_reserve(&flow->states, flow->states.count + 1);
        flow->states.items[flow->states.count++] = *machine;
        node->state = (uint32_t)flow->states.count;
        node->starts_block = true;
    } else {
        struct machine *present = &flow->states.items[node->state - 1];
        int32_t height = machine_height(present), new_height = machine_height(machine);
        bool is_unsure = edge == EDGE_IF_CONSISTENT || machine->is_guessed;
        if (is_unsure && height != new_height && height_is_known(height) &&
            height_is_known(new_height))
            return;
        if (!machine_merge(present, machine, index))
            return;
    }
    if (!node->is_pending)
        push_pending(flow, index);
    node->is_pending = true;
}

static bool dispatch_through(struct flow *flow, const struct machine *machine, struct value value)
{
    struct body *body = flow->evaluator.body;
    const struct jump_tables *tables = &body->tables;
    bool found = false;
    for (size_t rank = vec_count_up_to_u32(&tables->tables, (uint32_t)value.number);
         rank && tables->tables.items[rank - 1].address == (uint32_t)value.number; rank--) {
        const struct jump_table *table = &tables->tables.items[rank - 1];
        if (table->holds_pointers != (value.kind == VALUE_TABLE_POINTER))
            continue;
        for (size_t i = 0; i < table->target_count; i++) {
            uint32_t index = body_node_at(body, tables->targets.items[table->first_target + i]);
            // A table of functions may include this one.
            if (index == NO_INDEX || index == 0)
                continue;
            body->nodes.items[index].is_dispatched = found = true;
            arrive(flow, index, machine, EDGE_IF_CONSISTENT);
        }
    }
    return found;
}

static void follow_indirect_jump(struct flow *flow, struct node *node,
                                 const struct machine *machine)
{
    struct value value = evaluate_source(&flow->evaluator, machine, &node->x);
    bool is_table = value.kind == VALUE_TABLE_POINTER || value.kind == VALUE_TABLE_TARGET;
    node->jump_source = is_table && dispatch_through(flow, machine, value) ? JUMP_KNOWN_TABLE
                        : value.kind == VALUE_TABLE_TARGET                 ? JUMP_SOME_TABLE
                        : value.kind == VALUE_COMPUTED_CODE                ? JUMP_COMPUTED
                                                                           : JUMP_POINTER;
    int rank = node->height == HEIGHT_FOREIGN          ? 0
               : node->jump_source >= JUMP_SOME_TABLE  ? 4
               : node->jump_source == JUMP_KNOWN_TABLE ? 2
               : node->height                          ? 3
                                                       : 1;
    if (rank > flow->dispatch_rank) {
        flow->dispatch = *machine;
        flow->dispatch_rank = rank;
    }
}

// False when it never returns.
static bool note_syscall(const struct convention *convention, struct node *node,
                         const struct machine *machine)
{
    struct value value = machine->registers[X86_RAX];
    int32_t number = value.kind == VALUE_NUMBER && value.number >= 0 ? value.number : -1;
    node->role = ROLE_SYSCALL;
    node->argument = (uint32_t)number;
    return number != convention->signal_return_syscall;
}

// A call that does not return is followed by padding, or by a block that something else leads to.
static bool may_not_return(const struct node *call)
{
    const struct node *next = call + 1;
    return next->starts_block || next->x.flow == FLOW_INVALID ||
           (next->x.operation == OP_PADDING && next->x.length > 1) ||
           (next->x.operation == OP_PADDING && !next->ends_part && next[1].starts_block);
}

static void note_state(struct node *node, struct machine *machine)
{
    node->height = machine_height(machine);
    machine->had_frame |= node->height != 0;
    node->defined = machine->defined;
    node->is_reached = true;
    node->is_guessed = machine->is_guessed;
    node->is_doubtful = machine->is_doubtful;
    node->had_frame = machine->had_frame;
}

static void run_block(struct flow *flow, uint32_t index)
{
    struct body *body = flow->evaluator.body;
    struct machine machine = flow->states.items[body->nodes.items[index].state - 1];
    for (;; index++, flow->work_left--) {
        struct node *node = &body->nodes.items[index];
        note_state(node, &machine);
        if (node->x.flow == FLOW_INDIRECT_JUMP)
            follow_indirect_jump(flow, node, &machine);
        if (node->x.flow == FLOW_SYSCALL && body->convention->hooks_syscalls &&
            !note_syscall(body->convention, node, &machine))
            return;
        evaluate(&flow->evaluator, &machine, index);
        // Nothing is known at the entry, so a jump back to it teaches nothing.
        if (node->destination != NO_INDEX && node->destination != 0)
            arrive(flow, node->destination, &machine, EDGE_SURE);
        if (!node_falls_to_next(node) || node[1].x.operation == OP_DATA)
            return;
        if ((x86_is_call(&node->x) && may_not_return(node)) ||
            (node->x.flow == FLOW_SYSCALL && node[1].x.flow == FLOW_INVALID)) {
            vec_push(&flow->returns, (struct flow_return){machine, index + 1});
            return;
        }
        if (node[1].starts_block) {
            arrive(flow, index + 1, &machine, EDGE_SURE);
            return;
        }
    }
}

static void run_pending(struct flow *flow)
{
    struct body *body = flow->evaluator.body;
    while (flow->pending.count && flow->work_left > 0) {
        uint32_t index = pop_pending(flow);
        body->nodes.items[index].is_pending = false;
        run_block(flow, index);
    }
}

// Returns that may not happen wait until all that is sure has been followed.
static void run_to_end(struct flow *flow)
{
    const struct node *nodes = flow->evaluator.body->nodes.items;
    run_pending(flow);
    for (size_t next = 0; next < flow->returns.count; next++) {
        struct flow_return item = flow->returns.items[next];
        if (nodes[item.node].x.flow == FLOW_INVALID)
            continue;
        item.machine.is_guessed = true;
        arrive(flow, item.node, &item.machine, EDGE_IF_CONSISTENT);
        run_pending(flow);
    }
    flow->returns.count = 0;
}

static struct machine unknown_machine(const struct convention *convention)
{
    struct machine machine = {.defined = UINT32_MAX, .had_frame = true};
    for (unsigned reg = 0; reg < X86_REGISTER_COUNT; reg++)
        if (!(convention->scratch & X86_BIT(reg)))
            machine.registers[reg].kind = VALUE_UNSURE;
    return machine;
}

static void start_at_side_entries(struct flow *flow)
{
    struct body *body = flow->evaluator.body;
    struct machine unknown = unknown_machine(body->convention);
    for (uint32_t i = 0; i < body->nodes.count; i++)
        if (body->nodes.items[i].is_side_entry)
            arrive(flow, i, &unknown, EDGE_SURE);
    run_to_end(flow);
}

// __builtin_setjmp and inline switches resume at a label with no indirect jump in sight. In other
// functions, such an address is data.
static bool may_resume_at_label(const struct body *body)
{
    bool has_call = false, has_frame_pointer = false;
    vec_each (node, &body->nodes) {
        if (node->role == ROLE_SWITCH)
            return true;
        has_call |= node->is_reached && x86_is_call(&node->x);
        has_frame_pointer |= node->is_reached && node->x.operation == OP_MOVE &&
                             node->x.destination == X86_RBP && node->x.source == X86_RSP;
    }
    return has_call && has_frame_pointer;
}

static void start_at_labels(struct flow *flow)
{
    struct body *body = flow->evaluator.body;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        if (!body->nodes.items[i].is_label || body->nodes.items[i].is_reached)
            continue;
        if (!flow->dispatch_rank && !body->has_loose_dispatch && !may_resume_at_label(body))
            return;
        struct machine machine =
            flow->dispatch_rank ? flow->dispatch : unknown_machine(body->convention);
        machine.is_doubtful = machine.is_guessed = true;
        body->has_loose_dispatch = true;
        arrive(flow, i, &machine, EDGE_IF_CONSISTENT);
        run_to_end(flow);
    }
}

// Code that nothing leads to is where a handler resumes.
static void start_at_unreached_code(struct flow *flow)
{
    struct body *body = flow->evaluator.body;
    struct machine unknown = unknown_machine(body->convention);
    unknown.is_guessed = true;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        struct node *node = &body->nodes.items[i];
        if (node->is_reached || node->x.operation == OP_PADDING || node->x.flow >= FLOW_TRAP)
            continue;
        // The no-ops before it may be where it really starts.
        for (struct node *before = node; before-- > body->nodes.items && !before->is_reached &&
                                         before->x.operation == OP_PADDING;)
            before->is_pinned = true;
        node->is_pinned = true;
        arrive(flow, i, &unknown, EDGE_SURE);
        run_to_end(flow);
    }
}

static bool reloads_stack_pointer(const struct body *body)
{
    vec_each (node, &body->nodes)
        if (loads_stack_pointer(&node->x))
            return true;
    return false;
}

// A helper may do it, and then only a label shows that there is a handler.
static bool may_link_handler(const struct body *body)
{
    if (body->convention->has_frame_handlers)
        vec_each (node, &body->nodes)
            if ((node->is_reached && node->x.segment_prefix) ||
                (node->is_label && !node->is_reached && body->range->has_call))
                return true;
    return false;
}

// Code that is made small has a `ret` for other paths right after a throw, with no room between.
static void find_calls_that_never_return(struct body *body)
{
    vec_each (node, &body->nodes)
        if (x86_is_call(&node->x) && node_falls_to_next(node) && !node->is_guessed &&
            node->height > 0 && !body->convention->callees_pop && node[1].x.flow == FLOW_RETURN &&
            node[1].is_reached && !node[1].is_guessed && node[1].height == 0)
            node->x.traits |= X86_NEVER_RETURNS;
}

void flow_trace(struct flow *flow, struct body *body)
{
    flow->evaluator.body = body;
    flow->evaluator.slots.count = flow->states.count = 0;
    flow->evaluator.tracks_slots = reloads_stack_pointer(body);
    flow->dispatch_rank = 0;
    flow->pending.count = 0;
    flow->work_left = BASE_WORK + WORK_PER_NODE * (int64_t)body->nodes.count;

    struct machine entry = {.registers[X86_RSP].kind = VALUE_STACK};
    if (body->range->code.flags & (RANGE_COLD | RANGE_NOT_CALLED))
        entry = unknown_machine(body->convention);
    arrive(flow, 0, &entry, EDGE_SURE);
    run_to_end(flow);
    start_at_side_entries(flow);
    start_at_labels(flow);
    if (body->range->code.flags & RANGE_HAS_HANDLER || may_link_handler(body))
        start_at_unreached_code(flow);
    find_calls_that_never_return(body);
    if (flow->work_left <= 0)
        body_limit(body, PATCH_UNCHANGED, REASON_TOO_LARGE);
}

void flow_free(struct flow *flow)
{
    vec_free(&flow->evaluator.slots);
    vec_free(&flow->states);
    vec_free(&flow->returns);
    vec_free(&flow->pending);
}
