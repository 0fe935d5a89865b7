#include "arch/discovery.h"

#include "base/sort.h"

// Bytes of code that no range covers and that are not just padding.
struct gap {
    uint32_t start, end;
};

struct discovery {
    struct survey *survey;
    struct x86_decoder *decoder;
    VEC(struct gap) gaps;
    struct address_set seen;       // Instructions that some walk has passed.
    struct address_set dispatches; // Indirect jumps among them.
    struct address_set entries, doubtful;
    address_list pending_entries, pending_blocks;
    bool calls_known_function; // Of the last walk.
};

uint32_t discovery_skip_padding(const struct code_image *image, struct x86_decoder *decoder,
                                uint32_t at, uint32_t limit)
{
    const uint8_t *bytes = at < limit ? code_image_bytes(image, at).data : NULL;
    while (at < limit) {
        size_t zeros = 0;
        while (at + zeros < limit && !bytes[zeros])
            zeros++;
        if (at + zeros == limit)
            return limit;
        struct x86_instruction instruction;
        x86_decode(decoder, (struct span){bytes, limit - at}, at, &instruction);
        if (instruction.operation != OP_PADDING)
            break;
        at += instruction.length;
        bytes += instruction.length;
    }
    return at;
}

static void add_gap(struct discovery *discovery, uint32_t start, uint32_t end)
{
    if (discovery_skip_padding(discovery->survey->image, discovery->decoder, start, end) < end)
        vec_push(&discovery->gaps, (struct gap){start, end});
}

static void find_gaps(struct discovery *discovery)
{
    const struct survey *survey = discovery->survey;
    size_t next = 0;
    vec_each (region, &survey->image->regions) {
        if (region->kind != REGION_CODE)
            continue;
        uint32_t at = region->address, end = at + (uint32_t)region->bytes.size;
        for (; next < survey->ranges.count && survey->range_starts.items[next] < end; next++) {
            add_gap(discovery, at, survey->range_starts.items[next]);
            at = survey->ranges.items[next].code.end;
        }
        add_gap(discovery, at, end);
    }
}

static const struct gap *gap_at(const struct discovery *discovery, uint32_t address)
{
    size_t rank = vec_count_up_to_u32(&discovery->gaps, address);
    const struct gap *gap = rank ? &discovery->gaps.items[rank - 1] : NULL;
    return gap && address < gap->end ? gap : NULL;
}

static void decode_at(const struct discovery *discovery, const struct gap *gap, uint32_t at,
                      struct x86_instruction *instruction)
{
    struct span code = {code_image_bytes(discovery->survey->image, at).data, gap->end - at};
    x86_decode(discovery->decoder, code, at, instruction);
}

static void note_target(struct discovery *discovery, const struct gap *gap,
                        const struct x86_instruction *instruction)
{
    uint32_t target = instruction->target;
    discovery->calls_known_function |=
        instruction->flow == FLOW_CALL && (address_set_has(discovery->entries, target) ||
                                           address_set_has(discovery->survey->called, target));
    bool jumps = x86_is_direct_jump(instruction);
    if (jumps && target >= gap->start && target < gap->end)
        vec_push(&discovery->pending_blocks, target);
    else if (jumps || instruction->flow == FLOW_CALL)
        vec_push(&discovery->pending_entries, target);
    else
        address_set_add(discovery->survey->referenced, target);
}

// False when the straight line from `at` is not code.
static bool walk_block(struct discovery *discovery, const struct gap *gap, uint32_t at)
{
    bool may_end = false;
    while (at < gap->end && !address_set_has(discovery->seen, at)) {
        struct x86_instruction instruction;
        decode_at(discovery, gap, at, &instruction);
        if (instruction.flow == FLOW_INVALID)
            return may_end;
        address_set_add(discovery->seen, at);
        if (instruction.target)
            note_target(discovery, gap, &instruction);
        else if (instruction.field_offset)
            return false;
        if (instruction.flow == FLOW_INDIRECT_JUMP && !x86_names_slot(&instruction))
            address_set_add(discovery->dispatches, at);
        if (!x86_falls_through(&instruction))
            return true;
        if (instruction.operation != OP_PADDING)
            may_end = x86_is_call(&instruction) || instruction.flow == FLOW_SYSCALL;
        at = x86_end(&instruction);
        // What follows a call that does not return is often the next function.
        if (may_end && address_set_has(discovery->survey->referenced, at))
            return true;
    }
    return at < gap->end || may_end;
}

static bool walk_function(struct discovery *discovery, const struct gap *gap, uint32_t entry)
{
    bool is_code = true;
    discovery->calls_known_function = false;
    vec_push(&discovery->pending_blocks, entry);
    while (discovery->pending_blocks.count) {
        uint32_t at = discovery->pending_blocks.items[--discovery->pending_blocks.count];
        is_code &= walk_block(discovery, gap, at);
    }
    return is_code;
}

static void walk_pending_entries(struct discovery *discovery)
{
    while (discovery->pending_entries.count) {
        uint32_t entry = discovery->pending_entries.items[--discovery->pending_entries.count];
        const struct gap *gap = gap_at(discovery, entry);
        if (!gap || address_set_has(discovery->entries, entry))
            continue;
        address_set_add(discovery->entries, entry);
        walk_function(discovery, gap, entry);
    }
}

static void add_members(struct discovery *discovery, const struct gap *gap, struct address_set set)
{
    for (uint32_t at = address_set_next(set, gap->start, gap->end); at < gap->end;
         at = address_set_next(set, at + 1, gap->end))
        vec_push(&discovery->pending_entries, at);
}

// After a good walk from it. Data may be pointed at too, but is seldom as well aligned.
static bool is_surely_function(const struct discovery *discovery, uint32_t address)
{
    enum { LEAST_ALIGNMENT = 4, USUAL_ALIGNMENT = 16 };
    if (discovery->calls_known_function)
        return address % LEAST_ALIGNMENT == 0;
    return address % USUAL_ALIGNMENT == 0 && address_set_has(discovery->survey->in_data, address);
}

// An address that is only taken may be a function, a case of the function before it, or data.
static bool try_taken_addresses(struct discovery *discovery, const struct gap *gap)
{
    bool found = false, may_be_case = false, is_covered = false;
    for (uint32_t at = gap->start; at < gap->end;) {
        if (address_set_has(discovery->entries, at) || address_set_has(discovery->doubtful, at)) {
            may_be_case = false;
            is_covered = true;
        }
        if (!address_set_has(discovery->seen, at) && !(may_be_case && is_covered) &&
            address_set_has(discovery->survey->referenced, at) &&
            !address_set_has(discovery->survey->data, at)) {
            if (walk_function(discovery, gap, at)) {
                bool is_sure = is_surely_function(discovery, at);
                address_set_add(is_sure ? discovery->entries : discovery->doubtful, at);
                walk_pending_entries(discovery);
                found = is_covered = true;
            }
            discovery->pending_entries.count = 0;
        }
        may_be_case |= address_set_has(discovery->dispatches, at);
        struct x86_instruction instruction = {.length = 1};
        if (address_set_has(discovery->seen, at))
            decode_at(discovery, gap, at, &instruction);
        at += instruction.length;
    }
    return found;
}

static void distrust_jumps(struct discovery *discovery, const struct gap *gap, uint32_t start,
                           uint32_t end)
{
    struct x86_instruction x = {.address = start};
    while (x86_end(&x) < end && !address_set_has(discovery->survey->data, x86_end(&x))) {
        struct span code = code_image_bytes(discovery->survey->image, x86_end(&x));
        code.size = gap->end - x86_end(&x);
        x86_decode_next(discovery->decoder, code, &x);
        if ((x86_is_direct_jump(&x) || x.flow == FLOW_CALL) &&
            (address_set_has(discovery->survey->instructions, x.target) ||
             address_set_has(discovery->seen, x.target)))
            address_set_add(discovery->survey->side_entries, x.target);
    }
}

// Cases that only a table leads to have not been seen, so with a table it reaches to `limit`.
static uint32_t find_end(const struct discovery *discovery, const struct gap *gap, uint32_t start,
                         uint32_t limit)
{
    if (address_set_next(discovery->dispatches, start, limit) < limit)
        return limit;
    uint32_t last = start;
    for (uint32_t at = start; at < limit; at = address_set_next(discovery->seen, at + 1, limit))
        last = at;
    struct x86_instruction instruction;
    decode_at(discovery, gap, last, &instruction);
    return (uint32_t)min_u64(x86_end(&instruction), limit);
}

static uint32_t next_start(const struct discovery *discovery, uint32_t at, uint32_t end)
{
    while (at < end && !address_set_has(discovery->entries, at) &&
           !address_set_has(discovery->doubtful, at))
        at++;
    return at;
}

static void cut_into_ranges(struct discovery *discovery, const struct gap *gap,
                            struct discovered_ranges *ranges)
{
    uint32_t start = next_start(discovery, gap->start, gap->end);
    distrust_jumps(discovery, gap, gap->start, start);
    while (start < gap->end) {
        uint32_t next = next_start(discovery, start + 1, gap->end);
        uint32_t end = find_end(discovery, gap, start, next);
        distrust_jumps(discovery, gap, end, next);
        bool is_sure = address_set_has(discovery->entries, start);

        vec_push(ranges, (struct code_range){start, end, .flags = is_sure ? 0 : RANGE_DOUBTFUL});
        start = next;
    }
}

struct discovered_ranges discover_ranges(struct survey *survey)
{
    enum { MAX_ROUNDS = 8 };
    uint32_t size = survey->image->size;
    struct discovery discovery = {
        .survey = survey,
        .decoder = survey_decoder(survey, 0),
        .seen = address_set_new(size),
        .dispatches = address_set_new(size),
        .entries = address_set_new(size),
        .doubtful = address_set_new(size),
    };
    find_gaps(&discovery);
    vec_each (gap, &discovery.gaps) {
        add_members(&discovery, gap, survey->called);
        add_members(&discovery, gap, survey->jumped_to);
    }
    walk_pending_entries(&discovery);
    bool found = true;
    for (int round = 0; found && round < MAX_ROUNDS; round++) {
        found = false;
        vec_each (gap, &discovery.gaps)
            found |= try_taken_addresses(&discovery, gap);
    }
    struct discovered_ranges ranges = {0};
    vec_each (gap, &discovery.gaps)
        cut_into_ranges(&discovery, gap, &ranges);

    address_set_free(discovery.seen);
    address_set_free(discovery.dispatches);
    address_set_free(discovery.entries);
    address_set_free(discovery.doubtful);
    vec_free(&discovery.gaps);
    vec_free(&discovery.pending_entries);
    vec_free(&discovery.pending_blocks);
    return ranges;
}
