#include "binary/line_builder.h"

#include "base/sort.h"

void line_builder_end_sequence(struct line_builder *builder, uint64_t end)
{
    size_t first = builder->open_sequence;
    if (builder->rows.count == first)
        return;
    struct line_row *rows = builder->rows.items + first;
    size_t count = builder->rows.count - first;
    sort_by_leading_u64(rows, count, sizeof *rows);
    while (count && rows[count - 1].address >= end)
        count--;
    if (count)
        vec_push(&builder->sequences, {rows[0].address, end, first, count});
    builder->open_sequence = builder->rows.count = first + count;
}

void line_builder_drop_sequence(struct line_builder *builder)
{
    builder->rows.count = builder->open_sequence;
}

void line_builder_clear(struct line_builder *builder)
{
    builder->rows.count = builder->sequences.count = builder->scopes.count = 0;
    builder->ranges.count = builder->strings.count = builder->open_sequence = 0;
    arena_free(&builder->arena);
}

void line_builder_free(struct line_builder *builder)
{
    vec_free(&builder->rows);
    vec_free(&builder->sequences);
    vec_free(&builder->scopes);
    vec_free(&builder->ranges);
    vec_free(&builder->strings);
    arena_free(&builder->arena);
}

static void add_boundary(struct line_boundaries *out, uint64_t address, uint64_t owner)
{
    if (out->count && out->items[out->count - 1].address == address)
        out->count--;
    if (owner != (out->count ? out->items[out->count - 1].owner : 0))
        out->items[out->count++] = (struct line_boundary){address, owner};
}

void line_ranges_flatten(struct line_ranges *ranges, struct line_boundaries *out)
{
    vec_sort_by_leading_u64(ranges);
    out->count = 0;
    vec_reserve(out, ranges->count * 2);
    // The ranges that are open are stacked in the part of the array that has been read.
    struct line_range *open = ranges->items;
    size_t depth = 0;
    for (size_t i = 0; i <= ranges->count; i++) {
        struct line_range next =
            i < ranges->count ? ranges->items[i] : (struct line_range){.start = UINT64_MAX};
        while (depth && open[depth - 1].end <= next.start) {
            uint64_t end = open[--depth].end;
            while (depth && open[depth - 1].end <= end)
                depth--;
            add_boundary(out, end, depth ? open[depth - 1].owner : 0);
        }
        if (next.start < next.end) {
            add_boundary(out, next.start, next.owner);
            open[depth++] = next;
        }
    }
}
