#include "arch/steps.h"

#include "arch/doors.h"

enum { MAX_COPY_BYTES = 32, LONG_BRANCH_BYTES = 6, DISPLACED_CALL_BYTES = 24 };

struct writer {
    const struct layout *layout;
    struct body *body;
    struct plan_draft *draft;
    struct plan_function *function;
};

static uint32_t next_step(const struct writer *writer)
{
    return (uint32_t)writer->draft->steps.count - writer->function->first_step;
}

static struct plan_step *add_step(struct writer *writer, enum plan_step_kind kind,
                                  const struct x86_instruction *x, uint32_t argument)
{
    struct plan_draft *draft = writer->draft;
    vec_push(&draft->steps,
             (struct plan_step){x->address, argument, (uint8_t)kind, x->length, X86_ALWAYS, false});
    writer->function->hook_count += kind >= STEP_TAIL;
    writer->function->code_bytes += kind <= STEP_COPY_RELOCATED  ? x->length
                                    : kind <= STEP_INDIRECT_CALL ? DISPLACED_CALL_BYTES
                                                                 : LONG_BRANCH_BYTES;
    return &draft->steps.items[draft->steps.count - 1];
}

static void add_door(struct writer *writer, enum plan_door_kind kind, uint32_t address,
                     uint32_t target)
{
    vec_push(&writer->draft->doors,
             (struct plan_door){address, target, writer->body->range->function, kind});
}

static void jump_back(struct writer *writer, uint32_t address)
{
    add_step(writer, STEP_JUMP_TO_ADDRESS, &(struct x86_instruction){.address = address}, address);
}

// Instructions share a step when nothing jumps between them.
static void copy(struct writer *writer, struct node *node, bool may_join)
{
    const struct x86_instruction *x = &node->x;
    struct plan_step *last =
        may_join ? &writer->draft->steps.items[writer->draft->steps.count - 1] : nullptr;
    uint32_t relocated = relocated_offsets(writer->body, x);
    if (relocated) {
        add_step(writer, STEP_COPY_RELOCATED, x, relocated);
    } else if (x->field_offset) {
        add_step(writer, STEP_COPY_RELATIVE, x, 0)->detail = x->field_offset;
    } else if (last && last->kind == STEP_COPY && last->length + x->length <= MAX_COPY_BYTES) {
        last->argument |= UINT32_C(1) << last->length;
        last->length += x->length;
        writer->function->code_bytes += x->length;
    } else {
        add_step(writer, STEP_COPY, x, 1);
    }
}

static bool is_hooked_tail(const struct writer *writer, const struct node *node)
{
    return (node->role == ROLE_TAIL || node->role == ROLE_TAIL_OTHER) &&
           layout_hooks(writer->layout, node);
}

static struct plan_step *add_tail(struct writer *writer, const struct node *node)
{
    return add_step(writer, node->role == ROLE_TAIL ? STEP_TAIL : STEP_TAIL_OTHER, &node->x,
                    node->argument);
}

static bool jumps_to_copy(const struct body *body, const struct node *node)
{
    return node->destination != NO_INDEX && body->nodes.items[node->destination].is_copied;
}

// A jump to a step holds its own node's index until all steps have their places.
static void write_jump(struct writer *writer, const struct node *node)
{
    const struct x86_instruction *x = &node->x;
    uint32_t index = (uint32_t)(node - writer->body->nodes.items);
    if (is_hooked_tail(writer, node) && x->flow == FLOW_JUMP)
        add_tail(writer, node);
    else if (is_hooked_tail(writer, node) || jumps_to_copy(writer->body, node))
        add_step(writer, STEP_JUMP_TO_STEP, x, index)->detail = x->condition;
    else
        add_step(writer, STEP_JUMP_TO_ADDRESS, x, x->target)->detail = x->condition;
}

static void write_call(struct writer *writer, const struct node *node)
{
    struct body *body = writer->body;
    if (node->x.flow == FLOW_CALL) {
        add_step(writer, STEP_CALL, &node->x, node->x.target);
    } else {
        add_step(writer, STEP_INDIRECT_CALL, &node->x, (uint32_t)body->sites.count);
        vec_push(&body->sites, site_of_source(body, &node->x));
    }
}

// Gives the step that comes before a node's own instruction, if its role has one.
static bool hook_before(enum node_role role, enum plan_step_kind *kind)
{
    static const uint8_t kinds[] = {
        [ROLE_POPPING_RETURN] = STEP_LEAVE,   [ROLE_INDIRECT_TAIL] = STEP_INDIRECT_TAIL,
        [ROLE_MAYBE_TAIL] = STEP_MAYBE_TAIL,  [ROLE_SWITCH] = STEP_SWITCH,
        [ROLE_SYSCALL] = STEP_BEFORE_SYSCALL, [ROLE_MARK] = STEP_MARK,
    };
    *kind = kinds[role];
    return kinds[role] != 0;
}

static void write_after_syscall(struct writer *writer, const struct node *syscall)
{
    struct x86_instruction after = {.address = x86_end(&syscall->x)};
    add_step(writer, STEP_AFTER_SYSCALL, &after, syscall->argument);
}

static void write_node(struct writer *writer, struct node *node, bool may_join)
{
    const struct x86_instruction *x = &node->x;
    bool is_hooked = layout_hooks(writer->layout, node);
    enum plan_step_kind hook;
    node->step = next_step(writer);
    if (is_hooked && hook_before(node->role, &hook))
        add_step(writer, hook, x, node->argument);
    if (node->stays)
        jump_back(writer, x->address);
    else if (is_hooked && node->role == ROLE_RETURN)
        add_step(writer, STEP_RETURN, x, 0);
    else if (x86_is_direct_jump(x))
        write_jump(writer, node);
    else if (x86_is_call(x))
        write_call(writer, node);
    else if (x->operation != OP_MARK)
        copy(writer, node, may_join);

    if (!x86_falls_through(x) || node_returns_in_place(node))
        return;
    if (node->role == ROLE_SYSCALL)
        write_after_syscall(writer, node);
    if (node->ends_part || !node[1].is_copied)
        jump_back(writer, x86_end(x));
}

static void write_copies(struct writer *writer)
{
    struct body *body = writer->body;
    const struct door *door = writer->layout->doors.items;
    const struct door *doors_end = door + writer->layout->doors.count;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        struct node *node = &body->nodes.items[i];
        if (!node->is_copied)
            continue;
        bool is_door = door < doors_end && door->node == i;
        if (is_door) {
            uint32_t start = node->x.address + door_offset(node);
            if (door_offset(node))
                add_door(writer, DOOR_NO_OP, node->x.address, 0);
            if (door->slot)
                add_door(writer, DOOR_HOP, start, door->slot);
            add_door(writer, DOOR_JUMP, door->slot ? door->slot : start, next_step(writer));
            door++;
        }
        if (i == 0 && writer->layout->mode == PATCH_FULL)
            add_step(writer, STEP_ENTRY, &node->x, 0);
        if (i > 0 && node[-1].stays && node_falls_to_next(node - 1))
            write_after_syscall(writer, node - 1);
        write_node(writer, node,
                   i > 0 && !is_door && node->first_source == NO_INDEX && node[-1].is_copied &&
                       node_falls_to_next(node - 1));
    }
}

// Gives each direct jump the step that it goes to, in `argument`. Edits those that have not moved.
static void redirect(struct writer *writer, struct node *node)
{
    const struct x86_instruction *x = &node->x;
    const struct node *nodes = writer->body->nodes.items;
    bool is_editable =
        !node->is_moved && x86_has_long_distance(x) && !(x->traits & X86_IS_IMMOVABLE);
    if (x->flow == FLOW_CALL) {
        if (is_editable && node->argument != NO_INDEX && writer->layout->mode >= PATCH_BORROWED)
            add_door(writer, DOOR_CALL, x86_end(x) - 4, node->argument);
        return;
    }
    if (is_hooked_tail(writer, node)) {
        if (node->is_moved && x->flow == FLOW_JUMP)
            return;
        add_tail(writer, node)->is_detached = true;
        node->argument = next_step(writer) - 1;
    } else if (node->destination != NO_INDEX) {
        node->argument = nodes[node->destination].step;
        is_editable &= nodes[node->destination].is_moved && node_can_be_redirected(node);
    } else {
        return;
    }
    if (is_editable)
        add_door(writer, DOOR_DISTANCE, x86_end(x) - 4, node->argument);
}

void write_steps(const struct layout *layout, struct plan_draft *draft,
                 struct plan_function *function)
{
    struct body *body = layout->body;
    struct writer writer = {layout, body, draft, function};
    function->first_step = (uint32_t)draft->steps.count;
    function->first_site = (uint32_t)draft->sites.count;
    if (layout->mode == PATCH_UNCHANGED)
        return;
    write_copies(&writer);
    vec_each (node, &body->nodes) {
        function->has_watched_sites |= node->role >= ROLE_SWITCH;
        if (node->is_reached && (node->x.flow == FLOW_CALL || x86_is_direct_jump(&node->x)))
            redirect(&writer, node);
    }
    function->step_count = next_step(&writer);
    for (size_t i = function->first_step; i < draft->steps.count; i++) {
        struct plan_step *step = &draft->steps.items[i];
        if (step->kind == STEP_JUMP_TO_STEP)
            step->argument = body->nodes.items[step->argument].argument;
    }
    vec_each (site, &body->sites)
        vec_push(&draft->sites, *site);
}

void plan_draft_free(struct plan_draft *draft)
{
    vec_free(&draft->steps);
    vec_free(&draft->sites);
    vec_free(&draft->doors);
}
