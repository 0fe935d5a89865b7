#include "arch/registers.h"

#include "arch/roles.h"

static uint32_t live_after(const struct body *body, const struct node *node)
{
    uint32_t live = node_falls_to_next(node) ? node[1].live : 0;
    if (node->destination != NO_INDEX)
        live |= body->nodes.items[node->destination].live;
    return live;
}

// A call counts as reading nothing and keeping everything but the result and the flags.
static void find_live_registers(struct body *body)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = body->nodes.count; i-- > 0;) {
            struct node *node = &body->nodes.items[i];
            uint32_t set =
                node->x.defines | (x86_is_call(&node->x) ? X86_BIT(X86_RAX) | X86_FLAGS : 0);
            uint32_t live = node->x.reads | (live_after(body, node) & ~set);
            if (!node->is_reached || live == node->live)
                continue;
            node->live = live;
            for (uint32_t from = node->first_source; from != NO_INDEX && !changed;
                 from = body->nodes.items[from].next_source)
                changed = from >= i;
        }
    }
}

// A TLS descriptor's function, called as `call *(%rax)`, keeps every register but rax.
static bool may_be_tls_call(const struct x86_instruction *x)
{
    return x->flow == FLOW_INDIRECT_CALL && x->base == X86_RAX && x->length == 2;
}

// Calls of one function tend to come close together, and one edge can stand for them all.
static void add_call_edge(struct register_edges *edges, struct register_edge edge)
{
    enum { LOOK_BACK = 32 };
    for (size_t i = edges->count; i-- > 0 && i + LOOK_BACK >= edges->count;) {
        struct register_edge *other = &edges->items[i];
        if (other->caller != edge.caller)
            break;
        if (other->callee == edge.callee && !other->is_jump) {
            other->defined &= edge.defined;
            other->live_after |= edge.live_after;
            return;
        }
    }
    vec_push(edges, edge);
}

static void add_call(struct body *body, struct node *node, struct register_use *use,
                     struct register_edges *edges)
{
    const struct convention *convention = body->convention;
    if (node->argument != NO_INDEX) {
        uint32_t live = live_after(body, node);
        // What follows a call that does not return tells nothing about the callee.
        if (!node->ends_part && (node[1].starts_block || node[1].x.operation == OP_PADDING))
            live &= ~(uint32_t)X86_FLAGS;
        add_call_edge(edges, (struct register_edge){body->range->function, node->argument,
                                                    node->defined, live, false, false});
        return;
    }
    // A pointer may lead to code with a convention of its own: OCaml's first argument is in rax.
    bool is_import = node->x.flow == FLOW_CALL || x86_names_slot(&node->x);
    use->reads |=
        (convention->arguments | (is_import ? 0 : convention->hidden_arguments)) & ~node->defined;
    if (node->x.flow == FLOW_CALL && survey_is_code(body->survey, node->x.target))
        use->is_irregular = true;
    else if (!node->ends_part && !may_be_tls_call(&node->x))
        use->writes |= convention->scratch;
}

static void add_exit(struct body *body, const struct node *node, struct register_use *use,
                     struct register_edges *edges)
{
    const struct convention *convention = body->convention;
    bool at_entry = false;
    uint32_t successor = body_successor(body, node, &at_entry);
    if (successor != NO_INDEX) {
        // A branch that cannot be taken is given the function's end as its target.
        bool keeps_frame = at_entry && !body_contains(body, node->x.target - 1) &&
                           x86_is_direct_jump(&node->x) && node->role != ROLE_TAIL &&
                           height_is_known(node->height) && node->height != 0;
        vec_push(edges, (struct register_edge){body->range->function, successor, node->defined, 0,
                                               true, keeps_frame});
        use->is_irregular |= !at_entry;
        use->returns = true;
    } else if (node->role >= ROLE_TAIL_OTHER && node->role <= ROLE_MAYBE_TAIL) {
        use->reads |= (convention->arguments | convention->hidden_arguments) & ~node->defined;
        use->writes |= node->role == ROLE_MAYBE_TAIL ? 0 : convention->scratch;
        use->returns = true;
    }
}

// An argument can be a result untouched: in rdx for C, and in rax for OCaml.
static uint32_t reads_of(const struct convention *convention, const struct node *node)
{
    if (node->x.flow == FLOW_SYSCALL)
        return convention->arguments | convention->hidden_arguments;
    if (node->role == ROLE_MARK)
        return X86_BIT(X86_RAX) | X86_BIT(X86_RCX) | X86_BIT(X86_RDX);
    return node->x.reads | (node->x.flow == FLOW_RETURN ? convention->results : 0);
}

struct register_use registers_summarize(struct body *body, struct register_edges *edges)
{
    const struct convention *convention = body->convention;
    struct register_use use = {.is_irregular = body->has_side_entry};
    find_live_registers(body);
    vec_each (node, &body->nodes) {
        if (!node->is_reached)
            continue;
        const struct x86_instruction *x = &node->x;
        uint32_t reads = reads_of(convention, node);
        // The paths to a label that no known jump leads to may have set anything, or nothing.
        bool is_blind = body->has_loose_dispatch && node->is_doubtful;
        use.reads |= reads & ~(is_blind ? node->defined & X86_FLAGS : node->defined);
        use.own_writes |= x->writes;
        use.returns |= x->flow == FLOW_RETURN;
        use.is_irregular |= node->role == ROLE_SWITCH;
        if (x86_is_call(x))
            add_call(body, node, &use, edges);
        else if (x->flow != FLOW_NEXT || node->ends_part)
            add_exit(body, node, &use, edges);
    }
    use.writes |= use.own_writes;
    // That includes Delphi's `push LABEL; ret`, where nothing is dead.
    if (body->has_loose_dispatch)
        use.reads |= convention->arguments;
    uint32_t preserved = (X86_BIT(X86_REGISTER_COUNT) - 1) & ~convention->scratch;
    use.is_irregular |= body->highest_mode != PATCH_FULL ||
                        (use.returns && use.own_writes & preserved & ~use.reads);
    return use;
}

static bool widen(uint32_t *set, uint32_t more)
{
    bool grows = more & ~*set;
    *set |= more;
    return grows;
}

static bool spread(const struct convention *convention, struct register_use *uses,
                   const struct register_edge *edge)
{
    struct register_use *caller = &uses[edge->caller], *callee = &uses[edge->callee];
    uint32_t expected = edge->live_after;
    if (edge->is_jump)
        expected = caller->expected;
    else if (caller->expected & caller->writes & ~convention->results)
        expected |= caller->expected & ~(uint32_t)X86_FLAGS;
    uint32_t inputs = callee->reads & ~edge->defined;
    bool changed = widen(&caller->reads, edge->is_jump ? inputs : inputs & convention->scratch);
    changed |= widen(&caller->writes, callee->writes & convention->scratch);
    return widen(&callee->expected, expected & (convention->scratch | X86_FLAGS)) || changed;
}

// One helper's results may be the next one's arguments, unseen by the function that calls both.
static void spread_irregularity(struct register_use *uses, const struct register_edges *edges,
                                size_t function_count)
{
    bool *has_odd_callee = memory_zeroed(function_count, sizeof *has_odd_callee);
    vec_each (edge, edges) {
        const struct register_use *callee = &uses[edge->callee];
        has_odd_callee[edge->caller] |=
            callee->reads & callee->own_writes & X86_BIT(X86_R11) && callee->is_irregular;
    }
    vec_each (edge, edges)
        uses[edge->callee].is_irregular |= has_odd_callee[edge->caller];
    free(has_odd_callee);
}

static void limit(struct plan_function *function, enum patch_mode mode, enum plan_reason reason)
{
    if (mode < function->highest_mode) {
        function->highest_mode = (uint8_t)mode;
        function->reason = (uint8_t)reason;
    }
}

static void set_dead_registers(const struct convention *convention, const struct register_use *use,
                               struct plan_function *function)
{
    uint32_t dead = convention->scratch & use->writes & ~use->reads;
    uint32_t odd_results = use->expected & ~convention->results;
    function->dead_at_entry = (uint16_t)(dead & ~odd_results);
    function->dead_at_exit = (uint16_t)(dead & ~odd_results & ~convention->results);
    function->dead_at_tail = (uint16_t)(function->dead_at_exit & ~use->own_writes &
                                        ~convention->arguments & ~convention->hidden_arguments);
}

void registers_settle(const struct code_image *image, struct register_use *uses,
                      const struct register_edges *edges, struct plan_function *functions,
                      size_t function_count)
{
    enum { MAX_ROUNDS = 256 };
    bool changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (size_t i = 0; i < edges->count; i++)
            changed |= spread(image->convention, uses,
                              &edges->items[round % 2 ? edges->count - 1 - i : i]);
    }
    spread_irregularity(uses, edges, function_count);
    vec_each (edge, edges) {
        if (edge->keeps_frame)
            limit(&functions[edge->callee], PATCH_BORROWED, REASON_NOT_CALLED);
        if (edge->is_jump && uses[edge->callee].reads & X86_FLAGS)
            limit(&functions[edge->caller], PATCH_WATCHED, REASON_PASSES_FLAGS);
    }
    for (size_t i = 0; i < function_count; i++) {
        if (uses[i].reads & X86_FLAGS || (uses[i].returns && uses[i].expected & X86_FLAGS))
            limit(&functions[i], PATCH_WATCHED, REASON_PASSES_FLAGS);
        if (!changed && !uses[i].is_irregular && !image->calls_profiling_hooks)
            set_dead_registers(image->convention, &uses[i], &functions[i]);
    }
}
