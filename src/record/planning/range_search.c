#include "record/planning/range_search.h"

#include "base/sort.h"

// gcc's NAME.cold and NAME.cold.N, and the parts of clang's -fbasic-block-sections.
static bool is_part_name(const char *name)
{
    static const char *const marks[] = {".cold", ".__part", ".eh"};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < COUNT_OF(marks); i++) {
            size_t length = strlen(marks[i]);
            if (strncmp(dot, marks[i], length) == 0 &&
                !dot[length + strspn(dot + length, ".0123456789")])
                return true;
        }
    }
    return false;
}

// V8 maps a second copy of its builtins, and its collector walks their frames.
static bool is_untouchable_name(const char *name)
{
    return strncmp(name, "Builtins_", strlen("Builtins_")) == 0;
}

static void add_symbol(struct range_search *search, const struct code_symbol *symbol)
{
    if (symbol->kind == SYMBOL_LABEL) {
        if (!symbol->is_local)
            vec_push(&search->image->labels, symbol->address);
        if (search->image->convention->has_tables_in_code)
            vec_push(&search->image->named, symbol->address);
        return;
    }
    uint32_t flags = RANGE_NAMED |
                     (symbol->is_exported || symbol->wraps_import ? RANGE_DESCRIBED : 0) |
                     (is_part_name(symbol->name) ? RANGE_COLD : 0) |
                     (is_untouchable_name(symbol->name) ? RANGE_UNTOUCHABLE : 0);
    vec_push(&search->candidates,
             (struct code_range){symbol->address, symbol->address + symbol->size, .flags = flags,
                                 .parent = symbol->parent});
}

// Sums up the candidates that start where the one at `*next` does, and moves past them.
static struct code_range take_candidate(const struct range_search *search, size_t *next)
{
    struct code_range range = search->candidates.items[*next];
    for (; *next < search->candidates.count; ++*next) {
        const struct code_range *other = &search->candidates.items[*next];
        if (other->start != range.start)
            break;
        range.end = (uint32_t)max_u64(range.end, other->end);
        range.flags |= other->flags;
        if (!range.parent)
            range.parent = other->parent;
        if (!range.previous_unwind)
            range.previous_unwind = other->previous_unwind;
    }
    return range;
}

// Only a symbol with a size splits the range that it starts in.
static void add_range(struct code_image *image, struct code_range range)
{
    struct code_range *last =
        image->ranges.count ? &image->ranges.items[image->ranges.count - 1] : nullptr;
    uint32_t region_end = range.start + (uint32_t)code_image_bytes(image, range.start).size;
    bool has_size = range.end > range.start;
    range.end = has_size ? (uint32_t)min_u64(range.end, region_end) : region_end;
    range.flags |= has_size ? 0 : RANGE_OPEN_ENDED;
    if (last && last->end > range.start && !(last->flags & RANGE_OPEN_ENDED)) {
        bool is_named = range.flags & RANGE_NAMED;
        if (!is_named || (!has_size && last->flags & RANGE_NAMED)) {
            if (is_named)
                vec_push(&image->entries, range.start);
            else
                last->end = (uint32_t)max_u64(last->end, range.end);
            last->flags |= range.flags & RANGE_HAS_HANDLER;
            return;
        }
        range.end = (uint32_t)max_u64(range.end, last->end);
    }
    if (last)
        last->end = (uint32_t)min_u64(last->end, range.start);
    vec_push(&image->ranges, range);
}

void range_search_finish(struct range_search *search, const struct code_symbols *symbols,
                         uint32_t flags)
{
    vec_each (symbol, &symbols->defined)
        add_symbol(search, symbol);
    vec_sort_by_leading_u32(&search->candidates);
    for (size_t next = 0; next < search->candidates.count;) {
        struct code_range range = take_candidate(search, &next);
        range.flags |= flags;
        add_range(search->image, range);
    }
    vec_free(&search->candidates);
}
