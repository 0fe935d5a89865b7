#include "arch/planner.h"

#include "arch/copying.h"
#include "arch/flow.h"
#include "arch/registers.h"
#include "arch/roles.h"
#include "base/sort.h"

// A batch is planned in order, so that a function can use the spare bytes of those before it.
enum { FUNCTIONS_PER_BATCH = 256 };
enum { LENDING_REACH = 96 };
enum { MAX_FUNCTION_BYTES = 2 << 20 };

#define vec_append(to, from)                                                                       \
    do {                                                                                           \
        vec_reserve(to, (to)->count + (from)->count);                                              \
        vec_each (item_, from)                                                                     \
            (to)->items[(to)->count++] = *item_;                                                   \
    } while (0)

struct batch {
    struct plan_draft draft;
    struct register_edges edges;
};

struct scratch {
    address_list cramped; // The batch's functions that found no room at the first try.
    struct body body;
    struct flow flow;
    struct layout layout;
};

struct planner {
    struct survey survey;
    struct plan_function *functions;
    struct register_use *uses;
    struct batch *batches;
    struct scratch *scratch;
};

// A call takes five bytes, and needs a jump before it and another after it.
static bool is_tiny(const struct survey_range *range)
{
    uint32_t size = range->padding_end - range->code.start;
    if (range->code.flags & RANGE_HAS_HANDLER)
        size = range->code.prologue_size;
    return size < JUMP_BYTES || (range->has_call && range->may_return &&
                                 range->padding_end - range->code.start < 3 * JUMP_BYTES);
}

static const struct survey_range *entry_range(const struct survey *survey, uint32_t function)
{
    return &survey->ranges.items[survey->functions.items[function]];
}

static bool is_cramped(const struct scratch *scratch, uint32_t function)
{
    size_t rank = vec_count_up_to_u32(&scratch->cramped, function);
    return rank && scratch->cramped.items[rank - 1] == function;
}

// How many jumps of the functions around it need a place outside them.
static struct wanted_slots count_wanted_slots(const struct survey *survey,
                                              const struct scratch *scratch,
                                              const struct survey_range *range)
{
    enum { SLOTS_FOR_CRAMPED = 3 };
    struct wanted_slots wanted = {};
    for (const struct survey_range *next = range + 1;
         next < survey->ranges.items + survey->ranges.count &&
         next->code.start - range->code.end < LENDING_REACH;
         next++)
        wanted.at_end += is_cramped(scratch, next->function) ? SLOTS_FOR_CRAMPED : is_tiny(next);
    for (const struct survey_range *last = range;
         scratch->cramped.count && last-- > survey->ranges.items &&
         range->code.start - last->code.end < LENDING_REACH;)
        wanted.at_start += is_cramped(scratch, last->function) ? SLOTS_FOR_CRAMPED : 0;
    return wanted;
}

static uint64_t size_of(const struct survey *survey, const struct survey_range *part)
{
    uint64_t size = 0;
    for (; part; part = survey_next_part(survey, part))
        size += part->code.end - part->code.start;
    return size;
}

static void plan_function(struct planner *planner, struct scratch *scratch, struct batch *batch,
                          uint32_t index)
{
    const struct survey *survey = &planner->survey;
    const struct survey_range *range = entry_range(survey, index);
    struct plan_function *function = &planner->functions[index];
    *function = (struct plan_function){.address = range->code.start, .lender = NO_INDEX};
    if (size_of(survey, range) > MAX_FUNCTION_BYTES) {
        function->reason = REASON_TOO_LARGE;
        planner->uses[index] = (struct register_use){.reads = survey->image->convention->scratch};
        return;
    }
    struct body *body = &scratch->body;
    body_read(body, range);
    flow_trace(&scratch->flow, body);
    assign_roles(body);
    planner->uses[index] = registers_summarize(body, &batch->edges);
    layout_plan(&scratch->layout, body, count_wanted_slots(survey, scratch, range));
    choose_copies(&scratch->layout);

    function->lender = scratch->layout.lender;
    function->highest_mode = (uint8_t)body->highest_mode;
    function->reason = (uint8_t)body->reason;
    function->is_leaf = body_is_leaf(body);
    function->is_thunk = body_is_thunk(body);
    write_steps(&scratch->layout, &batch->draft, function);
}

// A cramped function waits until those after it that could lend it bytes have been planned.
static void plan_functions(struct planner *planner, struct scratch *scratch, struct batch *batch,
                           uint32_t first, uint32_t end)
{
    const struct survey *survey = &planner->survey;
    size_t waiting = 0;
    scratch->layout.inherited.count = 0;
    for (uint32_t next = first; next <= end; next++) {
        uint32_t address = next < end ? entry_range(survey, next)->code.start : UINT32_MAX;
        for (; waiting < scratch->cramped.count; waiting++) {
            const struct survey_range *range = entry_range(survey, scratch->cramped.items[waiting]);
            if (address < range->code.end + LENDING_REACH) {
                address = (uint32_t)min_u64(address, range->code.start);
                break;
            }
            plan_function(planner, scratch, batch, range->function);
        }
        layout_forget_before(&scratch->layout, address);
        if (next < end && !is_cramped(scratch, next))
            plan_function(planner, scratch, batch, next);
    }
}

// When some function finds no room, the batch is planned once more, to leave it some.
static void plan_batch(void *context, size_t batch_index, size_t worker)
{
    struct planner *planner = context;
    struct scratch *scratch = &planner->scratch[worker];
    scratch->body.survey = &planner->survey;
    scratch->body.convention = planner->survey.image->convention;
    scratch->body.decoder = survey_decoder(&planner->survey, worker);
    scratch->cramped.count = 0;
    struct batch *batch = &planner->batches[batch_index];
    uint32_t first = (uint32_t)batch_index * FUNCTIONS_PER_BATCH;
    uint32_t end = (uint32_t)min_u64(first + FUNCTIONS_PER_BATCH, planner->survey.functions.count);
    plan_functions(planner, scratch, batch, first, end);
    for (uint32_t i = first; i < end; i++)
        if (planner->functions[i].reason == REASON_NO_ROOM)
            vec_push(&scratch->cramped, i);
    if (!scratch->cramped.count)
        return;
    plan_draft_free(&batch->draft);
    batch->edges.count = 0;
    plan_functions(planner, scratch, batch, first, end);
}

static void join_batch(struct made_plan *made, struct register_edges *edges, struct batch *batch,
                       size_t first_function)
{
    size_t end = min_u64(first_function + FUNCTIONS_PER_BATCH, made->functions.count);
    for (size_t i = first_function; i < end; i++) {
        made->functions.items[i].first_step += (uint32_t)made->draft.steps.count;
        made->functions.items[i].first_site += (uint32_t)made->draft.sites.count;
    }
    vec_append(&made->draft.steps, &batch->draft.steps);
    vec_append(&made->draft.sites, &batch->draft.sites);
    vec_append(&made->draft.doors, &batch->draft.doors);
    vec_append(edges, &batch->edges);
    vec_each (edge, &batch->edges)
        if (edge->is_jump)
            vec_push(&made->links, (struct plan_link){edge->caller, edge->callee});
    plan_draft_free(&batch->draft);
    vec_free(&batch->edges);
}

static void list_references(struct made_plan *made, const struct survey *survey)
{
    vec_each (index, &survey->functions) {
        const struct survey_range *range = &survey->ranges.items[*index];
        for (size_t i = 0; i < range->reference_count; i++)
            if (address_set_has(survey->instructions, range->references[i]))
                vec_push(&made->references,
                         (struct plan_reference){range->function, range->references[i]});
    }
}

static void free_scratch(struct planner *planner)
{
    for (size_t i = 0; i < planner->survey.workers->count; i++) {
        body_free(&planner->scratch[i].body);
        flow_free(&planner->scratch[i].flow);
        layout_free(&planner->scratch[i].layout);
        vec_free(&planner->scratch[i].cramped);
    }
    free(planner->scratch);
    survey_deinit(&planner->survey);
}

void plan_make(struct made_plan *made, const struct code_image *image,
               const struct plan_workers *workers)
{
    *made = (struct made_plan){};
    struct planner planner = {};
    survey_init(&planner.survey, image, workers);
    size_t count = planner.survey.functions.count;
    size_t batch_count = (count + FUNCTIONS_PER_BATCH - 1) / FUNCTIONS_PER_BATCH;
    vec_extend_to(&made->functions, count);
    planner.functions = made->functions.items;
    planner.uses = memory_zeroed(count, sizeof *planner.uses);
    planner.batches = memory_zeroed(batch_count, sizeof *planner.batches);
    planner.scratch = memory_zeroed(workers->count, sizeof *planner.scratch);
    workers->run(batch_count, plan_batch, &planner);
    list_references(made, &planner.survey);
    made->uses_gs = planner.survey.uses_gs;
    free_scratch(&planner);

    struct register_edges edges = {};
    for (size_t i = 0; i < batch_count; i++)
        join_batch(made, &edges, &planner.batches[i], i * FUNCTIONS_PER_BATCH);
    registers_settle(image, planner.uses, &edges, planner.functions, count);
    vec_free(&edges);
    free(planner.batches);
    free(planner.uses);
    vec_sort_by_leading_u32(&made->draft.doors);
    vec_sort_by_leading_u32(&made->links);
    made->plan = (struct plan){
        .image = image,
        .functions = {made->functions.items, made->functions.count},
        .steps = {made->draft.steps.items, made->draft.steps.count},
        .sites = {made->draft.sites.items, made->draft.sites.count},
        .doors = {made->draft.doors.items, made->draft.doors.count},
        .links = {made->links.items, made->links.count},
    };
}

void made_plan_free(struct made_plan *made)
{
    vec_free(&made->functions);
    plan_draft_free(&made->draft);
    vec_free(&made->links);
    vec_free(&made->references);
}
