#include "record/planning/elf_ranges.h"

#include "binary/call_frames.h"
#include "record/planning/range_search.h"

struct frame_search {
    struct range_search ranges;
    const struct elf *elf;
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
    struct frame_search *search = context;
    struct code_image *image = search->ranges.image;
    uint32_t start = code_image_address(image, frame->address + frame->is_signal_frame);
    if (!start || frame->size <= frame->is_signal_frame || frame->size > image->size ||
        !code_image_is_code(image, start))
        return;
    vec_push(&search->ranges.candidates,
             (struct code_range){start, start + (uint32_t)frame->size - frame->is_signal_frame,
                                 search->previous_frame,
                                 .flags = RANGE_DESCRIBED |
                                          (frame->starts_inside_frame ? RANGE_NOT_CALLED : 0)});
    search->previous_frame = start;
    elf_visit_landing_pads(search->elf, frame, add_landing_pad, image);
}

void elf_find_ranges(struct code_image *image, const struct elf *elf,
                     const struct code_symbols *symbols)
{
    struct frame_search search = {.ranges.image = image, .elf = elf};
    elf_visit_call_frames(elf, add_frame, &search);
    bool is_rearranged =
        elf_find_section(elf, ".note.bolt_info") || elf_find_section(elf, ".bolt.org.text");
    range_search_finish(&search.ranges, symbols, is_rearranged ? RANGE_REARRANGED : 0);
}
