#include "arch/body.h"

#include "base/sort.h"

static const struct body_part *part_at(const struct body *body, uint32_t address)
{
    vec_each (part, &body->parts)
        if (address >= part->start && address < part->end)
            return part;
    return nullptr;
}

bool body_contains(const struct body *body, uint32_t address)
{
    return part_at(body, address) != nullptr;
}

// The node whose bytes include the address.
static uint32_t node_around(const struct body *body, uint32_t address)
{
    const struct body_part *part = part_at(body, address);
    if (!part)
        return NO_INDEX;
    return part->first_node - 1 +
           (uint32_t)count_up_to_u32(&body->nodes.items[part->first_node], part->node_count,
                                     sizeof(struct node), address);
}

uint32_t body_node_at(const struct body *body, uint32_t address)
{
    uint32_t index = node_around(body, address);
    return index != NO_INDEX && body->nodes.items[index].x.address == address ? index : NO_INDEX;
}

void body_limit(struct body *body, enum patch_mode mode, enum plan_reason reason)
{
    if (mode < body->highest_mode) {
        body->highest_mode = mode;
        body->reason = reason;
    }
}

void body_add_site(struct body *body, struct node *node, enum node_role role, struct plan_site site)
{
    node->role = (uint8_t)role;
    node->argument = (uint32_t)body->sites.count;
    vec_push(&body->sites, site);
}

uint32_t relocated_offsets(const struct body *body, const struct x86_instruction *instruction)
{
    const struct survey *survey = body->survey;
    uint32_t offsets = 0, word_size = body->convention->word_size;
    for (uint32_t i = 0; survey->image->relocated.count && i + word_size <= instruction->length;
         i++)
        offsets |= (uint32_t)address_set_has(survey->relocated, instruction->address + i) << i;
    return offsets;
}

struct plan_site site_of_source(const struct body *body, const struct x86_instruction *instruction)
{
    if (!(instruction->traits & X86_HAS_MEMORY))
        return (struct plan_site){.base = instruction->source, .index = X86_NO_REGISTER};
    bool is_absolute = instruction->base == X86_ABSOLUTE;
    return (struct plan_site){
        .is_memory = instruction->operation != OP_ADDRESS,
        .is_relocated = relocated_offsets(body, instruction),
        .base = instruction->base,
        .index = instruction->index,
        .scale = instruction->scale,
        .segment_prefix = instruction->segment_prefix,
        .displacement = is_absolute ? (int32_t)instruction->target : instruction->displacement,
    };
}

// Only where a compiler seems to have known it too: other code after the call is simply dead.
static void note_call(const struct body *body, struct node *call)
{
    const struct survey_range *callee = survey_entry_at(body->survey, call->x.target);
    call->argument = callee ? callee->function : NO_INDEX;
    if (callee && !callee->may_return &&
        (call->ends_part || call[1].starts_block || call[1].x.operation == OP_PADDING))
        call->x.traits |= X86_NEVER_RETURNS;
}

static void skip_forwarder(const struct body *body, struct x86_instruction *x)
{
    if (!address_set_has(body->survey->stubs, x->target))
        return;
    struct x86_instruction stub;
    x86_decode(body->decoder, code_image_bytes(body->survey->image, x->target), x->target, &stub);
    if (stub.flow == FLOW_JUMP)
        x->target = stub.target;
}

static void read_part(struct body *body, const struct survey_range *range)
{
    struct body_part part = {range->code.start, range->code.end, (uint32_t)body->nodes.count, 0};
    const uint8_t *bytes = code_image_bytes(body->survey->image, part.start).data;
    struct x86_instruction x = {.address = part.start};
    struct node *node = nullptr;
    for (uint32_t at = part.start; at < part.end; at = x86_end(&x)) {
        survey_decode_next(body->survey, body->decoder,
                           (struct span){bytes + (at - part.start), part.end - at}, &x);
        if (body->survey->has_forwarders && (x.flow == FLOW_CALL || x86_is_direct_jump(&x)))
            skip_forwarder(body, &x);
        vec_reserve(&body->nodes, body->nodes.count + 1);
        node = &body->nodes.items[body->nodes.count++];
        *node = (struct node){
            .x = x, .destination = NO_INDEX, .first_source = NO_INDEX, .argument = NO_INDEX};
    }
    if (node) {
        node->ends_part = true;
        node->spare_bytes = (uint8_t)min_u64(range->padding_end - part.end, UINT8_MAX);
    }
    part.node_count = (uint32_t)body->nodes.count - part.first_node;
    vec_push(&body->parts, part);
}

static void link_jumps(struct body *body)
{
    struct node *nodes = body->nodes.items;
    for (uint32_t i = 0; i < body->nodes.count; i++) {
        const struct x86_instruction *x = &nodes[i].x;
        uint32_t to = x86_is_direct_jump(x) ? node_around(body, x->target) : NO_INDEX;
        if (to == NO_INDEX)
            continue;
        if (nodes[to].x.address != x->target) {
            nodes[to].x.traits |= X86_IS_IMMOVABLE;
            nodes[to].is_pinned = true;
        }
        nodes[i].destination = to;
        nodes[i].next_source = nodes[to].first_source;
        nodes[to].first_source = i;
        nodes[to].starts_block = true;
        nodes[to].is_pinned |= x->flow == FLOW_FIXED_BRANCH;
    }
}

enum arrival { ARRIVAL_LABEL, ARRIVAL_LANDING_PAD, ARRIVAL_SIDE_ENTRY };

static void fix_in_place(struct body *body, const struct body_part *part)
{
    struct address_set fixed = body->survey->fixed;
    for (uint32_t at = address_set_next(fixed, part->start, part->end); at < part->end;
         at = address_set_next(fixed, at + 1, part->end))
        body->nodes.items[node_around(body, at)].x.traits |= X86_IS_IMMOVABLE;
}

static void note_arrival(struct body *body, uint32_t address, enum arrival arrival)
{
    struct node *node = &body->nodes.items[node_around(body, address)];
    if (node->x.operation == OP_DATA && arrival == ARRIVAL_LABEL)
        return;
    if (node->x.address != address) {
        if (arrival == ARRIVAL_LABEL)
            return;
        node->x.traits |= X86_IS_IMMOVABLE;
        if (!(node->x.traits & X86_IS_LOCKED))
            body_limit(body, PATCH_WATCHED, REASON_OVERLAPPING_CODE);
    }
    node->is_pinned = node->starts_block = true;
    node->is_label |= arrival == ARRIVAL_LABEL;
    node->is_side_entry |= arrival != ARRIVAL_LABEL;
    body->has_side_entry |= arrival == ARRIVAL_SIDE_ENTRY;
}

static void note_arrivals(struct body *body, const struct body_part *part)
{
    const struct survey *survey = body->survey;
    const struct {
        struct address_set set;
        enum arrival arrival;
    } sources[] = {{survey->referenced, ARRIVAL_LABEL},
                   {survey->labels, ARRIVAL_LABEL},
                   {survey->landing_pads, ARRIVAL_LANDING_PAD},
                   {survey->side_entries, ARRIVAL_SIDE_ENTRY}};
    uint32_t start = part->start + (part->first_node == 0);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (uint32_t at = address_set_next(sources[i].set, start, part->end); at < part->end;
             at = address_set_next(sources[i].set, at + 1, part->end))
            note_arrival(body, at, sources[i].arrival);

    const struct node *last = &body->nodes.items[part->first_node + part->node_count - 1];
    bool runs_on = x86_falls_through(&last->x) && !x86_is_call(&last->x);
    if (runs_on && part->end != body->range->code.start && body_contains(body, part->end))
        note_arrival(body, part->end, ARRIVAL_LANDING_PAD);
}

// The many forms of handler data need not be read: only the prologue and the epilogues may move.
static void guard_for_handler(struct body *body)
{
    const struct code_range *range = &body->range->code;
    bool is_in_epilogue = false;
    vec_each (node, &body->nodes) {
        struct x86_instruction *x = &node->x;
        bool is_prologue = x->address - range->start < range->prologue_size;
        bool is_exit = x->flow >= FLOW_JUMP && x->flow <= FLOW_RETURN;
        bool is_watched = x->operation == OP_MARK || x->flow == FLOW_SYSCALL;
        is_in_epilogue &= x->operation == OP_POP || is_exit;
        if (!is_prologue && !is_in_epilogue && x->operation != OP_PADDING) {
            node->is_pinned = true;
            if (!x86_releases_stack(x) && !is_watched && !is_exit && x->flow != FLOW_BRANCH)
                x->traits |= X86_IS_IMMOVABLE;
        }
        // A handler may resume at the no-op that follows a call.
        node->is_pinned |= x->operation == OP_PADDING && x->length == 1 && !is_prologue &&
                           node > body->nodes.items && x86_falls_through(&node[-1].x);
        is_in_epilogue = x86_releases_stack(x);
    }
}

void body_read(struct body *body, const struct survey_range *range)
{
    body->range = range;
    body->nodes.count = body->parts.count = body->sites.count = 0;
    body->reason = REASON_NONE;
    body->highest_mode = PATCH_FULL;
    body->has_side_entry = body->has_loose_dispatch = false;
    for (const struct survey_range *part = range; part; part = survey_next_part(body->survey, part))
        read_part(body, part);
    link_jumps(body);
    vec_each (part, &body->parts) {
        fix_in_place(body, part);
        note_arrivals(body, part);
    }
    body->nodes.items[0].starts_block = true;
    if (range->code.flags & RANGE_HAS_HANDLER)
        guard_for_handler(body);
    vec_each (node, &body->nodes) {
        if (body->convention->unwinder_reads_code && !node->ends_part)
            node[1].is_read_by_unwinder = x86_is_call(&node->x) || (node->is_read_by_unwinder &&
                                                                    x86_releases_stack(&node->x));
        if (node->x.flow == FLOW_CALL)
            note_call(body, node);
        else if (node->x.flow == FLOW_INDIRECT_CALL && node->x.base == X86_NO_REGISTER &&
                 node->x.displacement &&
                 node->x.displacement == body->convention->syscall_dispatcher)
            node->x.traits |= X86_NEVER_RETURNS;
    }
    jump_tables_find(&body->tables, body->survey, range);
}

void body_free(struct body *body)
{
    vec_free(&body->nodes);
    vec_free(&body->parts);
    vec_free(&body->sites);
    jump_tables_free(&body->tables);
}
