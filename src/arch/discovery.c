// What calls and symbols show to be code is walked first. Each pass then cuts the walked code into
// ranges, and tries the addresses that are only taken, in the holes that it comes to.
#include "arch/discovery.h"

#include "arch/code_walk.h"
#include "arch/entry_signs.h"
#include "arch/padding.h"
#include "base/cursor.h"
#include "base/sort.h"

// Weak evidence waits, since a wrong guess is in the way of the code that is really there.
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_WEAK,
    EVIDENCE_GOOD,
    EVIDENCE_STRONG,
    EVIDENCE_BEYOND_DOUBT, // No taken address has it, so a pass that asks for it only cuts.
};

struct discovery {
    struct code_walk walk;
    struct survey *survey;
    const code_range_list *unsized;
    struct address_set entries, doubtful, named;
    struct address_set refused; // Walks from there have failed.
    code_range_list ranges;     // Of the last pass.
    enum evidence least_evidence;
    bool has_found;
};

// The range that a pass is in.
struct extent {
    struct code_range range; // Its start is zero before the first.
    uint32_t limit;          // The next known function.
    uint32_t reach;          // The last address before that which it leads to.
    bool runs_on, has_frame, is_in_epilogue;
    bool has_dispatch; // Through a table that is not known.
};

static void walk_callees(struct discovery *discovery)
{
    address_list *callees = &discovery->walk.callees;
    while (callees->count) {
        uint32_t entry = callees->items[--callees->count];
        const struct gap *gap = code_walk_gap_at(&discovery->walk, entry);
        if (!gap || address_set_has(discovery->entries, entry))
            continue;
        address_set_add(discovery->entries, entry);
        code_walk_sure(&discovery->walk, gap, entry);
    }
}

static void add_callees(struct discovery *discovery, const struct gap *gap, struct address_set set)
{
    for (uint32_t at = address_set_next(set, gap->start, gap->end); at < gap->end;
         at = address_set_next(set, at + 1, gap->end))
        vec_push(&discovery->walk.callees, at);
}

static bool calls_known_function(const struct discovery *discovery)
{
    vec_each (x, &discovery->walk.steps) {
        if ((x->flow != FLOW_CALL && x->flow != FLOW_JUMP) || !x86_has_long_distance(x))
            continue;
        const struct survey_range *range = survey_range_at(discovery->survey, x->target);
        if (address_set_has(discovery->entries, x->target) ||
            address_set_has(discovery->survey->called, x->target) ||
            (range && range->code.start == x->target))
            return true;
    }
    return false;
}

// After a good walk from it. Data may be pointed at too, but is seldom as well aligned.
static enum evidence weigh_entry(const struct discovery *discovery, const struct extent *extent,
                                 uint32_t address, enum entry_sign sign)
{
    enum { LEAST_ALIGNMENT = 4, USUAL_ALIGNMENT = 16, MIN_STEPS = 4 };
    const struct survey *survey = discovery->survey;
    bool follows_code =
        skip_no_ops(survey->image, discovery->walk.decoder, extent->range.end, address) == address;
    bool is_placed = follows_code || follows_function_end(survey->image, address);
    bool is_named = address_set_has(discovery->named, address);
    bool is_aligned = address % USUAL_ALIGNMENT == 0;
    bool is_in_data = address_set_has(survey->in_data, address);
    if (sign == SIGN_OF_PROLOGUE && (is_placed || is_named || address % LEAST_ALIGNMENT == 0))
        return EVIDENCE_STRONG;
    if (calls_known_function(discovery) && (is_named || follows_code))
        return EVIDENCE_STRONG;
    // Where compilers describe every function, what is left is assembly or its tables.
    if (!survey->image->convention->has_tables_in_code)
        return EVIDENCE_WEAK;
    bool is_substantial =
        discovery->walk.steps.count >= MIN_STEPS || calls_known_function(discovery);
    if (is_named || (is_placed && address % LEAST_ALIGNMENT == 0 && is_substantial))
        return EVIDENCE_GOOD;
    if (is_aligned && (follows_code || (is_placed && is_in_data)))
        return EVIDENCE_GOOD;
    return follows_code && is_in_data && discovery->walk.steps.count > 1 ? EVIDENCE_GOOD
                                                                         : EVIDENCE_WEAK;
}

static bool rejoins(const struct code_walk *walk, const struct code_range *range)
{
    vec_each (x, &walk->steps)
        if (x86_is_direct_jump(x) && x->target > range->start && x->target < range->end)
            return true;
    return false;
}

// An address that is only taken may be a function, a block of the function before it, or data.
static bool try_address(struct discovery *discovery, const struct gap *gap,
                        const struct extent *extent, uint32_t at)
{
    struct code_walk *walk = &discovery->walk;
    if (address_set_has(discovery->refused, at) || address_set_has(walk->loaded, at))
        return false;
    enum entry_sign sign = read_entry_sign(discovery->survey->image, walk->decoder, at);
    if (sign == SIGN_OF_DATA || !code_walk_try(walk, gap, at)) {
        address_set_add(discovery->refused, at);
        return false;
    }
    bool is_taken = address_set_has(discovery->survey->referenced, at);
    bool is_named = address_set_has(discovery->named, at);
    bool is_inside = at < extent->reach || extent->has_dispatch;
    bool stands_alone = sign == SIGN_OF_PROLOGUE || (is_named && sign == SIGN_NONE);
    bool is_block = !stands_alone && (is_inside || rejoins(walk, &extent->range));
    enum evidence evidence = EVIDENCE_NONE;
    if (is_block)
        evidence = is_taken ? EVIDENCE_GOOD : EVIDENCE_WEAK;
    else if (is_taken)
        evidence =
            sign == SIGN_OF_INTERIOR ? EVIDENCE_WEAK : weigh_entry(discovery, extent, at, sign);
    if (evidence < discovery->least_evidence) {
        code_walk_undo(walk);
        return false;
    }
    code_walk_keep(walk);
    // It runs in another function's frame, to clean up after an exception.
    bool is_fragment = !is_block && sign == SIGN_OF_INTERIOR &&
                       discovery->survey->image->convention->has_frame_handlers;
    if (is_fragment) {
        code_walk_undo(walk);
        address_set_add(discovery->refused, at);
    } else if (!is_block) {
        address_set_add(evidence > EVIDENCE_WEAK ? discovery->entries : discovery->doubtful, at);
    }
    walk_callees(discovery);
    discovery->has_found = true;
    return address_set_has(walk->starts, at);
}

// Delphi's tables of handlers are not aligned, so a scan for pointers misses them.
static void note_labels_in_hole(struct discovery *discovery, uint32_t start, uint32_t end)
{
    const struct code_image *image = discovery->survey->image;
    for (uint32_t at = start; at + sizeof(uint32_t) <= end; at++) {
        struct cursor in = cursor_at(code_image_bytes(image, at), 0);
        uint32_t target = code_image_address(image, cursor_u32(&in));
        if (target > at && target < end)
            address_set_add(discovery->survey->referenced, target);
    }
}

// Gives the first address from `start` on that has been walked, now or before.
static uint32_t pass_hole(struct discovery *discovery, const struct gap *gap,
                          const struct extent *extent, uint32_t start)
{
    const struct survey *survey = discovery->survey;
    struct code_walk *walk = &discovery->walk;
    uint32_t end = address_set_next(walk->starts, start, gap->end);
    uint32_t first = skip_no_ops(survey->image, walk->decoder, start, end);
    if (start < extent->reach && survey->image->convention->has_frame_handlers)
        note_labels_in_hole(discovery, first, end);
    uint32_t at = (uint32_t)min_u64(first, address_set_next(survey->referenced, start, end));
    for (; at < end; at = address_set_next(survey->referenced, at + 1, end))
        if (address_set_has(walk->starts, at) || try_address(discovery, gap, extent, at))
            return address_set_next(walk->starts, start, gap->end);
    return end;
}

static void close_extent(struct discovery *discovery, struct extent *extent, uint32_t next)
{
    // Cases that only the table leads to may not have been found.
    if (extent->has_dispatch)
        extent->range.end = next;
    else
        extent->range.flags |= RANGE_TRACED;
    if (extent->range.start)
        vec_push(&discovery->ranges, extent->range);
}

static bool starts_range(const struct discovery *discovery, const struct extent *extent,
                         uint32_t at)
{
    return !extent->range.start || address_set_has(discovery->entries, at) ||
           address_set_has(discovery->doubtful, at) ||
           (at > extent->reach && !extent->runs_on && !extent->has_dispatch &&
            address_set_has(discovery->walk.jump_targets, at));
}

static struct extent open_extent(const struct discovery *discovery, const struct gap *gap,
                                 uint32_t at, uint32_t limit)
{
    struct extent extent = {{.start = at}, .limit = limit};
    if (limit <= at)
        extent.limit = address_set_next(discovery->entries, at + 1, gap->end);
    size_t rank = vec_count_up_to_u32(discovery->unsized, at);
    if (rank && discovery->unsized->items[rank - 1].start == at)
        extent.range = discovery->unsized->items[rank - 1];
    else if (address_set_has(discovery->entries, at))
        return extent;
    else if (address_set_has(discovery->doubtful, at))
        extent.range.flags = RANGE_DOUBTFUL;
    else if (read_entry_sign(discovery->survey->image, discovery->walk.decoder, at) < SIGN_NONE)
        extent.range.flags = RANGE_NOT_CALLED;
    return extent;
}

// As opposed to a tail call.
static bool may_be_dispatch(const struct extent *extent, const struct x86_instruction *jump)
{
    bool is_member = jump->traits & X86_HAS_MEMORY && jump->index == X86_NO_REGISTER;
    return !x86_names_slot(jump) && !extent->is_in_epilogue && (extent->has_frame || !is_member);
}

static void extend(struct discovery *discovery, const struct gap *gap, struct extent *extent,
                   uint32_t at)
{
    struct x86_instruction x;
    code_walk_decode(&discovery->walk, gap, at, &x);
    code_walk_find_targets(&discovery->walk, gap, &x);
    vec_each (target, &discovery->walk.targets)
        if (*target > extent->reach && *target < extent->limit)
            extent->reach = *target;
    if (x.flow == FLOW_INDIRECT_JUMP && !discovery->walk.targets.count)
        extent->has_dispatch |= may_be_dispatch(extent, &x);
    extent->range.end = x86_end(&x);
    extent->runs_on = x86_falls_through(&x);
    extent->has_frame |= x.writes & X86_BIT(X86_RSP);
    extent->is_in_epilogue = x86_releases_stack(&x);
}

static void pass_gap(struct discovery *discovery, const struct gap *gap)
{
    struct extent extent = {.range.end = gap->start};
    for (uint32_t at = gap->start; at < gap->end;) {
        if (!address_set_has(discovery->walk.starts, at)) {
            extent.runs_on = false;
            at = pass_hole(discovery, gap, &extent, at);
            continue;
        }
        if (starts_range(discovery, &extent, at)) {
            close_extent(discovery, &extent, at);
            extent = open_extent(discovery, gap, at, extent.limit);
        }
        extend(discovery, gap, &extent, at);
        at = extent.range.end;
    }
    close_extent(discovery, &extent, gap->end);
}

static void pass_until_settled(struct discovery *discovery, enum evidence least_evidence)
{
    enum { MAX_PASSES = 4 };
    discovery->least_evidence = least_evidence;
    discovery->has_found = true;
    for (int pass = 0; discovery->has_found && pass < MAX_PASSES; pass++) {
        discovery->has_found = false;
        discovery->ranges.count = 0;
        vec_each (gap, &discovery->walk.gaps)
            pass_gap(discovery, gap);
    }
}

// They may be code after all.
static void distrust_bytes(struct discovery *discovery, const struct gap *gap, uint32_t start,
                           uint32_t end)
{
    struct survey *survey = discovery->survey;
    struct x86_instruction x = {.address = start};
    while (x86_end(&x) < end && !address_set_has(survey->data, x86_end(&x))) {
        struct span code = code_image_bytes(survey->image, x86_end(&x));
        code.size = gap->end - x86_end(&x);
        x86_decode_next(discovery->walk.decoder, code, &x);
        if (!x86_is_direct_jump(&x) && x.flow != FLOW_CALL)
            continue;
        bool is_known = address_set_has(survey->instructions, x.target) ||
                        address_set_has(discovery->walk.starts, x.target);
        address_set_add(is_known ? survey->side_entries : survey->referenced, x.target);
    }
}

static void settle_holes(struct discovery *discovery, const struct gap *gap)
{
    struct survey *survey = discovery->survey;
    const struct code_walk *walk = &discovery->walk;
    for (uint32_t at = gap->start; at < gap->end;) {
        if (address_set_has(walk->covered, at)) {
            at++;
            continue;
        }
        uint32_t end = address_set_next(walk->covered, at, gap->end);
        size_t rank = vec_count_up_to_u32(&discovery->ranges, at);
        const struct code_range *range = rank ? &discovery->ranges.items[rank - 1] : nullptr;
        bool is_inside = range && at < range->end;
        bool is_data = is_inside && range->flags & RANGE_TRACED &&
                       survey->image->convention->has_tables_in_code;
        at = skip_no_ops(survey->image, walk->decoder, at, end);
        if (!is_inside || is_data)
            distrust_bytes(discovery, gap, at, end);
        for (; is_data && at < end; at++)
            address_set_add(survey->data, at);
        at = end;
    }
}

code_range_list discover_ranges(struct survey *survey, const code_range_list *unsized)
{
    uint32_t size = survey->image->size;
    struct discovery discovery = {
        .survey = survey,
        .unsized = unsized,
        .entries = address_set_new(size),
        .doubtful = address_set_new(size),
        .named = address_set_new(size),
        .refused = address_set_new(size),
    };
    code_walk_init(&discovery.walk, survey);
    vec_each (address, &survey->image->named) {
        address_set_add(discovery.named, *address);
        if (code_walk_gap_at(&discovery.walk, *address))
            address_set_add(survey->referenced, *address);
    }
    vec_each (gap, &discovery.walk.gaps) {
        add_callees(&discovery, gap, survey->called);
        add_callees(&discovery, gap, survey->jumped_to);
    }
    vec_each (range, unsized)
        vec_push(&discovery.walk.callees, range->start);
    walk_callees(&discovery);
    pass_until_settled(&discovery, EVIDENCE_STRONG);
    pass_until_settled(&discovery, EVIDENCE_GOOD);
    pass_until_settled(&discovery, EVIDENCE_WEAK);
    if (discovery.has_found)
        pass_until_settled(&discovery, EVIDENCE_BEYOND_DOUBT);
    vec_each (gap, &discovery.walk.gaps)
        settle_holes(&discovery, gap);

    code_walk_deinit(&discovery.walk);
    address_set_free(discovery.entries);
    address_set_free(discovery.doubtful);
    address_set_free(discovery.named);
    address_set_free(discovery.refused);
    return discovery.ranges;
}
