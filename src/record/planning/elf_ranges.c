#include "record/planning/elf_ranges.h"

#include "base/sort.h"
#include "binary/call_frames.h"

// Before overlaps are settled. One that has no size has `end` equal to `start`.
struct range_search {
    struct code_image *image;
    const struct elf *elf;
    VEC(struct code_range) candidates;
    uint32_t previous_frame;
};

static void add_landing_pad(void *context, uint64_t linked)
{
    struct code_image *image = context;
    uint32_t address = code_image_address(image, linked);
    if (address)
        vec_push(&image->landing_pads, address);
}

static void add_frame(void *context, const struct call_frame *frame)
{
    struct range_search *search = context;
    struct code_image *image = search->image;
    uint32_t start = code_image_address(image, frame->address + frame->is_signal_frame);
    if (!start || frame->size <= frame->is_signal_frame || frame->size > image->size ||
        !code_image_is_code(image, start))
        return;
    vec_push(&search->candidates,
             (struct code_range){start, start + (uint32_t)frame->size - frame->is_signal_frame,
                                 search->previous_frame,
                                 frame->starts_inside_frame ? RANGE_NOT_CALLED : 0});
    search->previous_frame = start;
    elf_visit_landing_pads(search->elf, frame, add_landing_pad, image);
}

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
            vec_push(&search->image->pointers, symbol->address);
        return;
    }
    uint32_t flags = RANGE_NAMED | (is_part_name(symbol->name) ? RANGE_COLD : 0) |
                     (is_untouchable_name(symbol->name) ? RANGE_UNTOUCHABLE : 0);
    vec_push(&search->candidates,
             (struct code_range){symbol->address, symbol->address + symbol->size, 0, flags});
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
        if (!range.previous_unwind)
            range.previous_unwind = other->previous_unwind;
    }
    return range;
}

// Only a symbol with a size splits the range that it starts in.
static void add_range(struct code_image *image, struct code_range range)
{
    struct code_range *last =
        image->ranges.count ? &image->ranges.items[image->ranges.count - 1] : NULL;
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
            return;
        }
        range.end = (uint32_t)max_u64(range.end, last->end);
    }
    if (last)
        last->end = (uint32_t)min_u64(last->end, range.start);
    vec_push(&image->ranges, range);
}

void elf_find_ranges(struct code_image *image, const struct elf *elf,
                     const struct code_symbols *symbols)
{
    struct range_search search = {.image = image, .elf = elf};
    elf_visit_call_frames(elf, add_frame, &search);
    vec_each (symbol, &symbols->defined)
        add_symbol(&search, symbol);
    vec_sort_by_leading_u32(&search.candidates);
    bool is_rearranged =
        elf_find_section(elf, ".note.bolt_info") || elf_find_section(elf, ".bolt.org.text");
    for (size_t next = 0; next < search.candidates.count;) {
        struct code_range range = take_candidate(&search, &next);
        range.flags |= is_rearranged ? RANGE_REARRANGED : 0;
        add_range(image, range);
    }
    vec_free(&search.candidates);
}
