#include "arch/grouping.h"

enum link {
    LINK_NONE,
    LINK_TAIL,     // A jump to the start, which a tail call would be too.
    LINK_INTERNAL, // A conditional jump, or one into the middle.
};

static enum link link_between(const struct survey_range *from, const struct survey_range *to)
{
    enum link link = LINK_NONE;
    for (const struct survey_jump *jump = from->jumps; jump < from->jumps + from->jump_count;
         jump++) {
        if (jump->target < to->code.start || jump->target >= to->code.end)
            continue;
        if (jump->is_conditional || jump->target != to->code.start)
            return LINK_INTERNAL;
        link = LINK_TAIL;
    }
    return link;
}

static bool is_surely_part(const struct survey *survey, const struct survey_range *range)
{
    uint32_t flags = range->code.flags;
    return !address_set_has(survey->called, range->code.start) &&
           (flags & RANGE_COLD || (flags & RANGE_NOT_CALLED && !(flags & RANGE_NAMED)));
}

// A compiler writes the unwind data of a cold part right after that of its function.
static bool continues(const struct survey *survey, const struct survey_range *part,
                      const struct survey_range *before)
{
    uint32_t start = part->code.start;
    bool is_sure = is_surely_part(survey, part);
    if (!is_sure && (part->code.flags & RANGE_NAMED || address_set_has(survey->called, start)))
        return false;
    enum link link = link_between(before, part);
    bool is_lower = start < before->code.start;
    bool is_jumped_to = address_set_has(survey->jumped_to, start);
    if (is_sure)
        return link != LINK_NONE || (!is_jumped_to && (is_lower || before->has_indirect_jump));
    if (link_between(part, before) == LINK_INTERNAL && (link != LINK_NONE || !is_jumped_to))
        return true;
    if (address_set_has(survey->referenced, start))
        return false;
    return link == LINK_INTERNAL ||
           (is_lower && (link == LINK_TAIL || (!is_jumped_to && before->has_indirect_jump)));
}

static bool is_entered_as_function(const struct survey *survey, const struct survey_range *range)
{
    return address_set_has(survey->called, range->code.start) ||
           address_set_has(survey->referenced, range->code.start);
}

static void adopt_as_stated(struct survey *survey)
{
    vec_each (range, &survey->ranges) {
        const struct survey_range *parent = survey_range_at(survey, range->code.parent);
        if (parent && (range->code.flags & RANGE_COLD || !is_entered_as_function(survey, range)))
            range->parent = (uint32_t)(parent - survey->ranges.items);
    }
}

static void adopt_by_unwind_order(struct survey *survey)
{
    vec_each (range, &survey->ranges) {
        const struct survey_range *before = survey_range_at(survey, range->code.previous_unwind);
        if (before && before != range && continues(survey, range, before))
            range->parent = (uint32_t)(before - survey->ranges.items);
    }
}

// The cold part of a function with no frame may have neither a name nor unwind data.
static bool comes_back(const struct survey *survey, const struct survey_range *part,
                       const struct survey_range *from)
{
    if (part->code.flags & (RANGE_NAMED | RANGE_DESCRIBED) || is_entered_as_function(survey, part))
        return false;
    for (size_t i = 0; i < part->jump_count; i++)
        if (part->jumps[i].target > from->code.start && part->jumps[i].target < from->code.end)
            return true;
    return false;
}

static void adopt_by_jumps(struct survey *survey)
{
    for (uint32_t i = 0; i < survey->ranges.count; i++) {
        const struct survey_range *range = &survey->ranges.items[i];
        for (size_t j = 0; j < range->jump_count && !is_surely_part(survey, range); j++) {
            struct survey_range *part = survey_range_at(survey, range->jumps[j].target);
            if (part && &survey->ranges.items[part->parent] == part &&
                (is_surely_part(survey, part) || comes_back(survey, part, range)))
                part->parent = i;
        }
    }
}

// A part of a part belongs to the same function. Damaged input may make the chain a cycle.
static uint32_t root_of(const struct survey *survey, uint32_t index)
{
    enum { MAX_DEPTH = 8 };
    uint32_t root = index;
    for (int depth = 0; depth < MAX_DEPTH; depth++)
        root = survey->ranges.items[root].parent;
    return survey->ranges.items[root].parent == root ? root : index;
}

void group_ranges(struct survey *survey)
{
    struct survey_range *ranges = survey->ranges.items;
    uint32_t count = (uint32_t)survey->ranges.count;
    for (uint32_t i = 0; i < count; i++) {
        // LLVM gives such names to cold code that it has made into functions.
        if (address_set_has(survey->called, ranges[i].code.start))
            ranges[i].code.flags &= ~(uint32_t)RANGE_COLD;
        ranges[i].parent = i;
        ranges[i].next_part = NO_INDEX;
    }
    adopt_as_stated(survey);
    adopt_by_unwind_order(survey);
    adopt_by_jumps(survey);
    for (uint32_t i = 0; i < count; i++) {
        ranges[i].parent = root_of(survey, i);
        if (ranges[i].parent == i) {
            ranges[i].function = (uint32_t)survey->functions.count;
            vec_push(&survey->functions, i);
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        struct survey_range *parent = &ranges[ranges[i].parent];
        if (parent == &ranges[i])
            continue;
        ranges[i].function = parent->function;
        ranges[i].next_part = parent->next_part;
        parent->next_part = i;
    }
}
