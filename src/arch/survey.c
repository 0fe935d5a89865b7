#include "arch/survey.h"

#include "arch/discovery.h"
#include "arch/grouping.h"
#include "arch/inline_tables.h"
#include "arch/jump_tables.h"
#include "arch/padding.h"
#include "base/arena.h"
#include "base/sort.h"

enum { RANGES_PER_JOB = 128 };

struct survey_worker {
    struct x86_decoder *decoder;
    struct arena arena;
    VEC(struct survey_jump) jumps;
    address_list references;
    struct inline_tables tables;
    bool uses_gs;
};

struct x86_decoder *survey_decoder(const struct survey *survey, size_t worker)
{
    return survey->scratch[worker].decoder;
}

struct survey_range *survey_range_at(const struct survey *survey, uint32_t address)
{
    size_t rank = vec_count_up_to_u32(&survey->range_starts, address);
    struct survey_range *range = rank ? &survey->ranges.items[rank - 1] : nullptr;
    return range && address < range->code.end ? range : nullptr;
}

const struct survey_range *survey_entry_at(const struct survey *survey, uint32_t address)
{
    const struct survey_range *range = survey_range_at(survey, address);
    return range && range->code.start == address && &survey->ranges.items[range->parent] == range
               ? range
               : nullptr;
}

// Where the next range starts, or the region ends.
static uint32_t limit_of(const struct survey *survey, size_t index)
{
    uint32_t start = survey->ranges.items[index].code.start;
    uint32_t limit = start + (uint32_t)code_image_bytes(survey->image, start).size;
    if (index + 1 < survey->ranges.count)
        limit = (uint32_t)min_u64(limit, survey->range_starts.items[index + 1]);
    return limit;
}

// What follows bytes that are no instruction may be data, and so proves no call or jump.
static void note_target(struct survey *survey, struct survey_worker *worker,
                        const struct code_range *range, const struct x86_instruction *instruction,
                        bool is_clean)
{
    uint32_t target = instruction->target;
    if (instruction->flow == FLOW_CALL) {
        address_set_add(is_clean ? survey->called : survey->referenced, target);
    } else if (!x86_is_direct_jump(instruction)) {
        address_set_add(survey->referenced, target);
        if (instruction->operation == OP_ADDRESS || !instruction->field_offset)
            vec_push(&worker->references, target);
    } else if (target >= range->start && target < range->end) {
        return;
    } else if (!is_clean) {
        address_set_add(survey->referenced, target);
    } else {
        address_set_add(survey->jumped_to, target);
        vec_push(&worker->jumps, (struct survey_jump){target, instruction->flow != FLOW_JUMP});
    }
}

// Reads the range from its start. If control runs off its end, it is extended up to `limit`.
static void scan_range(struct survey *survey, struct survey_worker *worker,
                       struct survey_range *range, uint32_t limit)
{
    const uint8_t *bytes = code_image_bytes(survey->image, range->code.start).data;
    bool runs_on = false, uses_gs = false, is_clean = true;
    bool may_hide_tables =
        survey->image->convention->has_tables_in_code && !(range->code.flags & RANGE_TRACED);
    uint64_t starts = 0;
    struct x86_instruction instruction = {.address = range->code.start};
    for (uint32_t at = range->code.start; at < range->code.end; at = x86_end(&instruction)) {
        struct span code = {bytes + (at - range->code.start), range->code.end - at};
        if (worker->tables.next_start && worker->tables.next_start <= at)
            inline_tables_mark(&worker->tables, survey, &range->code, at);
        survey_decode_next(survey, worker->decoder, code, &instruction);
        uint32_t end = x86_end(&instruction);
        starts |= UINT64_C(1) << at % 64;
        if (end / 64 != at / 64 || end == range->code.end) {
            address_set_add_word(survey->instructions, at, starts);
            starts = 0;
        }
        if (instruction.target && may_hide_tables)
            inline_tables_note(&worker->tables, survey, &range->code, &instruction);
        if (instruction.target)
            note_target(survey, worker, &range->code, &instruction, is_clean);
        range->has_call |= x86_is_call(&instruction);
        range->may_return |= instruction.flow == FLOW_RETURN;
        range->has_indirect_jump |= instruction.flow == FLOW_INDIRECT_JUMP;
        is_clean &= instruction.flow != FLOW_INVALID || instruction.operation == OP_PADDING ||
                    instruction.operation == OP_DATA;
        uses_gs |= instruction.traits & X86_USES_GS && instruction.operation != OP_PADDING;
        if (instruction.operation != OP_PADDING)
            runs_on = x86_falls_through(&instruction) && !x86_is_call(&instruction);
        if (end == range->code.end && runs_on && is_clean)
            range->code.end = limit;
    }
    range->may_return |= range->has_indirect_jump || runs_on || !is_clean;
    worker->uses_gs |= uses_gs && is_clean && !(range->code.flags & RANGE_DOUBTFUL);
}

static void scan_job(void *context, size_t job, size_t worker_index)
{
    struct survey *survey = context;
    struct survey_worker *worker = &survey->scratch[worker_index];
    size_t end = min_u64((job + 1) * RANGES_PER_JOB, survey->ranges.count);
    for (size_t i = job * RANGES_PER_JOB; i < end; i++) {
        struct survey_range *range = &survey->ranges.items[i];
        if (address_set_has(survey->instructions, range->code.start))
            continue;
        inline_tables_reset(&worker->tables);
        worker->jumps.count = worker->references.count = 0;
        scan_range(survey, worker, range, limit_of(survey, i));
        range->jump_count = (uint32_t)worker->jumps.count;
        range->jumps = arena_copy(&worker->arena, worker->jumps.items,
                                  range->jump_count * sizeof *range->jumps);
        range->reference_count = (uint32_t)worker->references.count;
        range->references = arena_copy(&worker->arena, worker->references.items,
                                       range->reference_count * sizeof *range->references);
    }
}

static void run_over_ranges(struct survey *survey, plan_job *job)
{
    survey->workers->run((survey->ranges.count + RANGES_PER_JOB - 1) / RANGES_PER_JOB, job, survey);
}

static void scan_new_ranges(struct survey *survey)
{
    vec_sort_by_leading_u32(&survey->ranges);
    survey->range_starts.count = 0;
    vec_each (range, &survey->ranges)
        vec_push(&survey->range_starts, range->code.start);
    run_over_ranges(survey, scan_job);
}

// Where data lies among the code, a range with no size gets its bounds from its control flow.
static void find_ranges(struct survey *survey)
{
    const struct code_image *image = survey->image;
    code_range_list unsized = {};
    vec_each (range, &image->ranges) {
        if (range->flags & RANGE_OPEN_ENDED && image->convention->has_tables_in_code)
            vec_push(&unsized, *range);
        else
            vec_push(&survey->ranges, (struct survey_range){.code = *range});
    }
    scan_new_ranges(survey);
    code_range_list found = discover_ranges(survey, &unsized);
    vec_each (range, &found)
        vec_push(&survey->ranges, (struct survey_range){.code = *range});
    if (found.count)
        scan_new_ranges(survey);
    vec_free(&found);
    vec_free(&unsized);
}

static uint32_t find_padding_end(const struct survey *survey, struct x86_decoder *decoder,
                                 uint32_t at, uint32_t limit)
{
    const struct address_set used[] = {survey->referenced, survey->side_entries, survey->labels,
                                       survey->landing_pads, survey->relocated};
    uint32_t end = skip_padding(survey->image, decoder, at, limit);
    // Data may start with a byte that reads as a no-op.
    if (end < limit && survey->image->convention->has_tables_in_code)
        end = (uint32_t)max_u64(at, align_down(end, sizeof(uint32_t)));
    for (size_t i = 0; i < COUNT_OF(used); i++)
        end = address_set_next(used[i], at, end);
    return end;
}

static void labels_job(void *context, size_t job, size_t)
{
    struct survey *survey = context;
    size_t end = min_u64((job + 1) * RANGES_PER_JOB, survey->ranges.count);
    struct jump_tables tables = {};
    for (size_t i = job * RANGES_PER_JOB; i < end; i++) {
        if (survey->ranges.items[i].parent != i)
            continue;
        jump_tables_find(&tables, survey, &survey->ranges.items[i]);
        vec_each (target, &tables.targets)
            address_set_add(survey->labels, *target);
    }
    jump_tables_free(&tables);
}

static void padding_job(void *context, size_t job, size_t worker)
{
    struct survey *survey = context;
    size_t end = min_u64((job + 1) * RANGES_PER_JOB, survey->ranges.count);
    for (size_t i = job * RANGES_PER_JOB; i < end; i++) {
        struct survey_range *range = &survey->ranges.items[i];
        range->padding_end = find_padding_end(survey, survey_decoder(survey, worker),
                                              range->code.end, limit_of(survey, i));
    }
}

static void find_side_entries(struct survey *survey)
{
    vec_each (region, &survey->image->regions) {
        uint32_t end = region->address + (uint32_t)region->bytes.size;
        for (uint32_t at = address_set_next(survey->called, region->address, end); at < end;
             at = address_set_next(survey->called, at + 1, end))
            address_set_add(survey->side_entries, at);
    }
    vec_each (range, &survey->ranges) {
        struct survey_range *parent = &survey->ranges.items[range->parent];
        parent->may_return |= range->may_return;
        for (size_t i = 0; i < range->jump_count; i++) {
            const struct survey_range *other = survey_range_at(survey, range->jumps[i].target);
            if (other && other->parent == range->parent)
                continue;
            address_set_add(survey->side_entries, range->jumps[i].target);
            parent->may_return = true;
        }
    }
}

static bool is_stub(const struct survey *survey, const struct code_range *range)
{
    struct x86_instruction first;
    x86_decode(survey_decoder(survey, 0), code_image_bytes(survey->image, range->start),
               range->start, &first);
    return !(range->flags & RANGE_DESCRIBED) && first.flow == FLOW_INDIRECT_JUMP &&
           x86_names_slot(&first) && address_set_has(survey->import_slots, first.target);
}

// Such a linker sends every call through a table of jumps, which have no names.
static bool is_forwarder(const struct survey *survey, const struct survey_range *range)
{
    enum { JUMP = 0xe9, JUMP_SIZE = 5 };
    const struct code_range *code = &range->code;
    if (code->flags & (RANGE_NAMED | RANGE_DESCRIBED) || range->jump_count != 1 ||
        code->end - code->start != JUMP_SIZE)
        return false;
    struct span own = code_image_bytes(survey->image, code->start);
    struct span before = code_image_bytes(survey->image, code->start - JUMP_SIZE);
    return own.size > JUMP_SIZE && own.data[0] == JUMP &&
           (own.data[JUMP_SIZE] == JUMP || (before.size && before.data[0] == JUMP));
}

static void drop_stubs(struct survey *survey)
{
    size_t kept = 0;
    vec_each (range, &survey->ranges) {
        if (is_stub(survey, &range->code)) {
            address_set_add(survey->stubs, range->code.start);
        } else if (is_forwarder(survey, range)) {
            address_set_add(survey->stubs, range->code.start);
            address_set_add(survey->called, range->jumps[0].target);
            survey->has_forwarders = true;
        } else {
            survey->range_starts.items[kept] = range->code.start;
            survey->ranges.items[kept++] = *range;
        }
    }
    survey->ranges.count = survey->range_starts.count = kept;
}

static void add_all(struct address_set set, const address_list *addresses)
{
    vec_each (address, addresses)
        address_set_add(set, *address);
}

#define SETS_OF(survey)                                                                            \
    {&(survey)->instructions, &(survey)->called,       &(survey)->jumped_to,                       \
     &(survey)->referenced,   &(survey)->side_entries, &(survey)->labels,                          \
     &(survey)->landing_pads, &(survey)->fixed,        &(survey)->relocated,                       \
     &(survey)->import_slots, &(survey)->stubs,        &(survey)->data,                            \
     &(survey)->in_data}

void survey_init(struct survey *survey, const struct code_image *image,
                 const struct plan_workers *workers)
{
    *survey = (struct survey){.image = image, .workers = workers};
    struct address_set *sets[] = SETS_OF(survey);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = address_set_new(image->size);
    survey->scratch = memory_zeroed(workers->count, sizeof *survey->scratch);
    for (size_t i = 0; i < workers->count; i++)
        survey->scratch[i].decoder = x86_decoder_new(image);
    add_all(survey->referenced, &image->pointers);
    add_all(survey->in_data, &image->pointers);
    add_all(survey->referenced, &image->labels);
    add_all(survey->landing_pads, &image->landing_pads);
    add_all(survey->fixed, &image->fixed);
    add_all(survey->relocated, &image->relocated);
    add_all(survey->import_slots, &image->import_slots);
    add_all(survey->called, &image->entries);

    find_ranges(survey);
    if (image->import_slots.count)
        drop_stubs(survey);
    group_ranges(survey);
    find_side_entries(survey);
    run_over_ranges(survey, labels_job);
    run_over_ranges(survey, padding_job);
    for (size_t i = 0; i < workers->count; i++)
        survey->uses_gs |= survey->scratch[i].uses_gs;
}

void survey_deinit(struct survey *survey)
{
    struct address_set *sets[] = SETS_OF(survey);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        address_set_free(*sets[i]);
    for (size_t i = 0; i < survey->workers->count; i++) {
        struct survey_worker *worker = &survey->scratch[i];
        x86_decoder_free(worker->decoder);
        arena_free(&worker->arena);
        inline_tables_free(&worker->tables);
        vec_free(&worker->jumps);
        vec_free(&worker->references);
    }
    free(survey->scratch);
    vec_free(&survey->ranges);
    vec_free(&survey->range_starts);
    vec_free(&survey->functions);
}
