#include "arch/roles.h"

// A longer function takes long enough to deserve its own time.
enum { MAX_LEAF_NODES = 96 };

enum { MAX_PADDING_BYTES = 64 };

// What the function's indirect jumps could be going to.
struct interior {
    bool has_loose_label;     // One that no known table accounts for.
    bool has_frameless_label; // Such a one, where the stack may be as at the entry.
    bool has_unreached_code;
};

uint32_t body_successor(const struct body *body, const struct node *node, bool *at_entry)
{
    const struct x86_instruction *x = &node->x;
    uint32_t target = 0;
    if (x86_is_direct_jump(x) && node->destination == NO_INDEX)
        target = x->target;
    else if (node->ends_part && x86_falls_through(x) && !x86_is_call(x))
        target = x86_end(x);
    const struct survey_range *range = target ? survey_range_at(body->survey, target) : nullptr;
    if (!range || range->function == body->range->function)
        return NO_INDEX;
    *at_entry = survey_entry_at(body->survey, target) != nullptr;
    return range->function;
}

// The slot that an import's stub jumps through, or zero.
static uint32_t import_slot(const struct body *body, uint32_t stub)
{
    const struct code_image *image = body->survey->image;
    const struct code_region *region = code_image_region(image, stub);
    bool is_stub = (region && region->kind == REGION_IMPORT_STUBS) ||
                   address_set_has(body->survey->stubs, stub);
    struct x86_instruction x = {.address = stub};
    for (int count = 0; count < 2 && is_stub; count++) {
        struct span code = code_image_bytes(image, x86_end(&x));
        if (!code.size)
            break;
        x86_decode(body->decoder, code, x86_end(&x), &x);
        if (x.flow != FLOW_NEXT || x.writes)
            return x.flow == FLOW_INDIRECT_JUMP && x86_names_slot(&x) ? x.target : 0;
    }
    return 0;
}

// Where callees pop their arguments, the height after any call is variable.
static bool seems_frameless(const struct body *body, const struct node *node)
{
    return node->height == 0 || (node->height == HEIGHT_VARIABLE && body->convention->callees_pop);
}

static bool may_be_frameless(const struct body *body, const struct node *node)
{
    return seems_frameless(body, node) || node->height == HEIGHT_UNKNOWN;
}

// An exit is taken at its word when the height that speaks against it is a guess.
static bool may_leave(const struct node *node)
{
    return node->height == 0 || node->height == HEIGHT_UNKNOWN || node->height == HEIGHT_VARIABLE ||
           (node->is_guessed && node->height != HEIGHT_FOREIGN);
}

static void assign_direct_jump(struct body *body, struct node *node)
{
    const struct x86_instruction *x = &node->x;
    if (node->destination != NO_INDEX) {
        const struct x86_instruction *to = &body->nodes.items[node->destination].x;
        // glibc jumps over a lock prefix when there is one thread.
        bool skips_lock = to->traits & X86_IS_LOCKED && x->target == to->address + 1;
        if (to->address != x->target && !skips_lock)
            body_limit(body, PATCH_WATCHED, REASON_OVERLAPPING_CODE);
        if (node->destination != 0 || !node->had_frame || !may_be_frameless(body, node))
            return;
    }
    if (x->traits & X86_IS_IMMOVABLE || !may_leave(node))
        return;
    const struct survey_range *callee = survey_entry_at(body->survey, x->target);
    if (callee) {
        node->role = ROLE_TAIL;
        node->argument = callee->function;
    } else if (!survey_is_code(body->survey, x->target)) {
        struct plan_site site = {
            .target = x->target, .base = X86_ABSOLUTE, .index = X86_NO_REGISTER};
        site.displacement = (int32_t)import_slot(body, x->target);
        site.is_memory = site.displacement != 0;
        body_add_site(body, node, ROLE_TAIL_OTHER, site);
    }
}

static void assign_indirect_jump(struct body *body, struct node *node,
                                 const struct interior *interior)
{
    if (node->jump_source == JUMP_KNOWN_TABLE || node->height == HEIGHT_FOREIGN)
        return;
    bool is_import = x86_names_slot(&node->x);
    bool has_table = body->tables.tables.count;
    if (node->jump_source == JUMP_COMPUTED || (interior->has_unreached_code && !is_import) ||
        (node->jump_source == JUMP_SOME_TABLE && !has_table && node->height != 0)) {
        body_limit(body, PATCH_WATCHED, REASON_UNKNOWN_TARGETS);
        return;
    }
    if (node->jump_source == JUMP_SOME_TABLE && has_table)
        return;
    bool is_pointer = node->jump_source == JUMP_POINTER;
    if (seems_frameless(body, node) && is_pointer && !interior->has_frameless_label)
        body_add_site(body, node, ROLE_INDIRECT_TAIL, site_of_source(body, &node->x));
    else if (may_be_frameless(body, node) ||
             (may_leave(node) && !interior->has_loose_label && !has_table))
        body_add_site(body, node, ROLE_MAYBE_TAIL, site_of_source(body, &node->x));
}

static void assign_return(struct body *body, struct node *node)
{
    bool leaves_frame =
        node->height == HEIGHT_VARIABLE && body->convention->callees_pop && !body->range->has_call;
    // Helpers such as _chkstk and __SEH_prolog return with a frame for their caller.
    if (leaves_frame || (!may_leave(node) && node->height != HEIGHT_FOREIGN))
        body_limit(body, PATCH_WATCHED, REASON_ODD_STACK);
    node->role = node->x.immediate ? ROLE_POPPING_RETURN : ROLE_RETURN;
    // With split stacks, __morestack calls what follows the `ret` that follows the call to it.
    if (node > body->nodes.items && node[-1].x.flow == FLOW_CALL && !node->ends_part &&
        node[1].is_reached)
        node[1].is_pinned = true;
}

static void assign_syscall(struct body *body, struct node *node)
{
    if ((int32_t)node->argument == body->convention->signal_return_syscall)
        body_limit(body, PATCH_WATCHED, REASON_NOT_CALLED);
    if (!body->has_loose_dispatch)
        return;
    // Not every path has been seen, so the number must be set on the way from the last label.
    const struct node *before = node;
    while (!before->starts_block && !(before[-1].x.writes & X86_BIT(X86_RAX)))
        before--;
    if (before->starts_block || before[-1].x.operation != OP_CONSTANT)
        node->argument = (uint32_t)-1;
}

static bool runs_into_data(const struct node *node)
{
    return node_falls_to_next(node) && node[1].x.operation == OP_DATA && !x86_is_call(&node->x) &&
           node->x.operation != OP_PADDING && !node->is_guessed;
}

// With handlers in frames, that is how a `finally` block is run when nothing was thrown.
static bool calls_own_label(const struct body *body, const struct x86_instruction *call)
{
    return call->target != body->range->code.start && body_contains(body, call->target) &&
           (!body->convention->has_frame_handlers || call->target == x86_end(call));
}

// MSVC's `__except` block is entered on the thrower's stack, and starts by loading its own.
static bool resumes_after_exception(const struct body *body, const struct node *node)
{
    const struct x86_instruction *x = &node->x;
    return body->convention->has_frame_handlers && node->role == ROLE_NONE && node->is_label &&
           x->operation == OP_MOVE && x->destination == X86_RSP && x->base == X86_RBP;
}

static void assign_role(struct body *body, struct node *node, const struct interior *interior)
{
    const struct x86_instruction *x = &node->x;
    if (x->operation == OP_MARK)
        node->role = ROLE_MARK;
    else if (x86_is_direct_jump(x))
        assign_direct_jump(body, node);
    else if (x->flow == FLOW_INDIRECT_JUMP)
        assign_indirect_jump(body, node, interior);
    else if (x->flow == FLOW_RETURN)
        assign_return(body, node);
    else if (node->role == ROLE_SYSCALL)
        assign_syscall(body, node);
    else if (x->flow == FLOW_INVALID || runs_into_data(node))
        body_limit(body, PATCH_WATCHED, REASON_DATA_IN_CODE);
    else if (x->flow == FLOW_CALL && calls_own_label(body, x))
        body_limit(body, PATCH_WATCHED, REASON_ODD_STACK);
    else if (resumes_after_exception(body, node))
        body_add_site(body, node, ROLE_SWITCH, site_of_source(body, x));
}

static bool is_filler(const struct node *node)
{
    bool skips_padding = node->x.flow == FLOW_JUMP && !node->ends_part &&
                         node[1].x.operation == OP_PADDING &&
                         node->x.target - x86_end(&node->x) < MAX_PADDING_BYTES;
    return node->x.operation == OP_PADDING || node->x.flow >= FLOW_TRAP || skips_padding;
}

// Code that was not reached may run all the same, so its jumps must stay good.
static struct interior study_interior(struct body *body)
{
    struct interior interior = {};
    bool follows_code = false;
    bool is_unexplained = false; // What comes before the node may run into it.
    vec_each (node, &body->nodes) {
        if (node->is_reached) {
            bool is_loose = node->is_label && !node->is_dispatched;
            interior.has_loose_label |= is_loose;
            interior.has_frameless_label |= is_loose && may_be_frameless(body, node);
        } else if (node->destination != NO_INDEX) {
            body->nodes.items[node->destination].is_pinned = true;
        }
        node->is_pinned |= is_unexplained && node->is_reached;
        if (node->is_reached || node->x.operation != OP_PADDING)
            is_unexplained = !node->is_reached && !node->ends_part &&
                             (x86_falls_through(&node->x) || node->x.operation == OP_DATA);
        interior.has_unreached_code |= !node->is_reached && !is_filler(node);
    }
    vec_each (node, &body->nodes) {
        node->is_spare = follows_code && !node->is_reached && !node->is_pinned &&
                         node->x.operation == OP_PADDING &&
                         (node->ends_part || !(node->x.traits & X86_IS_IMMOVABLE));
        follows_code = node->is_spare || (node->is_reached && !x86_falls_through(&node->x));
        if (!follows_code)
            node->spare_bytes = 0;
        follows_code &= !node->ends_part;
    }
    return interior;
}

static void limit_by_range(struct body *body)
{
    uint32_t flags = body->range->code.flags;
    if (flags & RANGE_UNTOUCHABLE)
        body_limit(body, PATCH_UNCHANGED, REASON_UNTOUCHABLE);
    if (flags & RANGE_REARRANGED)
        body_limit(body, PATCH_WATCHED, REASON_REARRANGED);
    if (flags & RANGE_DOUBTFUL)
        body_limit(body, PATCH_WATCHED, REASON_DOUBTFUL);
    if (flags & (RANGE_COLD | RANGE_NOT_CALLED))
        body_limit(body, PATCH_BORROWED, REASON_NOT_CALLED);
}

// Data can look like code. One byte in 256 is `pop rsp`.
static void drop_doubtful_sites(struct body *body)
{
    bool has_data = false;
    vec_each (node, &body->nodes)
        has_data |= node->is_reached && node->x.flow == FLOW_INVALID;
    bool is_doubtful = body->range->code.flags & RANGE_DOUBTFUL;
    vec_each (node, &body->nodes) {
        bool is_telling = node->role == ROLE_MARK || node->x.operation == OP_MOVE ||
                          (node->role == ROLE_SYSCALL && (int32_t)node->argument >= 0);
        if ((is_doubtful || (has_data && node->is_doubtful)) && !is_telling)
            node->role = ROLE_NONE;
    }
}

void assign_roles(struct body *body)
{
    limit_by_range(body);
    struct interior interior = study_interior(body);
    vec_each (node, &body->nodes)
        if (node->is_reached)
            assign_role(body, node, &interior);
    if (body->highest_mode <= PATCH_WATCHED)
        drop_doubtful_sites(body);
}

// Removes nodes that nothing leads to until none are left, or only loops are.
static bool has_loop(const struct body *body)
{
    const struct node *nodes = body->nodes.items;
    uint8_t arrivals[MAX_LEAF_NODES + 1] = {};
    uint32_t ready[MAX_LEAF_NODES], ready_count = 0, left = 0;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        left += nodes[i].is_reached;
        arrivals[i + 1] += node_falls_to_next(&nodes[i]);
        if (nodes[i].is_reached && nodes[i].destination != NO_INDEX)
            arrivals[nodes[i].destination]++;
    }
    if (!arrivals[0])
        ready[ready_count++] = 0;
    for (; ready_count; left--) {
        uint32_t i = ready[--ready_count];
        if (node_falls_to_next(&nodes[i]) && !--arrivals[i + 1])
            ready[ready_count++] = i + 1;
        if (nodes[i].destination != NO_INDEX && !--arrivals[nodes[i].destination])
            ready[ready_count++] = nodes[i].destination;
    }
    return left != 0;
}

bool body_is_leaf(const struct body *body)
{
    if (body->nodes.count > MAX_LEAF_NODES || body->has_side_entry)
        return false;
    vec_each (node, &body->nodes) {
        const struct x86_instruction *x = &node->x;
        bool leaves = (x86_is_direct_jump(x) && node->destination == NO_INDEX) ||
                      x->flow == FLOW_INDIRECT_JUMP || (node->ends_part && x86_falls_through(x));
        if (node->is_reached && (leaves || x86_is_call(x) || x->flow == FLOW_SYSCALL ||
                                 x->traits & X86_IS_SLOW || node->role > ROLE_POPPING_RETURN))
            return false;
    }
    return !has_loop(body);
}

bool body_is_thunk(const struct body *body)
{
    const struct node *node = body->nodes.items;
    // Windows' own functions begin with a no-op, or with `mov edi, edi`.
    bool does_nothing = node->x.operation == OP_PADDING ||
                        (node->x.operation == OP_MOVE && node->x.source == node->x.destination);
    node += does_nothing && !node->ends_part;
    return node->role == ROLE_TAIL_OTHER ||
           (node->role == ROLE_INDIRECT_TAIL && x86_names_slot(&node->x));
}
