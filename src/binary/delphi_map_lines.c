#include "binary/delphi_map_lines.h"

#include "base/sort.h"
#include "base/words.h"

#define BLOCK_HEADING "Line numbers for "

// As in "Line numbers for Main(C:\Programs (x86)\Main.pas) segment .text".
static void list_blocks(struct delphi_lines *lines, struct span rest)
{
    words_skip(&rest, words_find(rest, BLOCK_HEADING));
    while (words_take(&rest, BLOCK_HEADING)) {
        struct span heading = words_next_line(&rest);
        struct span unit = span_slice(heading, 0, words_find(heading, "("));
        words_skip(&heading, unit.size);
        words_take(&heading, "(");
        struct delphi_block block = {interner_find(&lines->units, unit),
                                     span_slice(heading, 0, words_find(heading, ") segment ")),
                                     span_slice(rest, 0, words_find(rest, BLOCK_HEADING))};
        words_skip(&rest, block.rows.size);
        vec_push(&lines->blocks, block);
    }
    vec_sort_by_leading_u64(&lines->blocks);
}

void delphi_lines_init(struct delphi_lines *lines, const struct delphi_map *map)
{
    *lines = (struct delphi_lines){.map = map};
    struct span rest;
    delphi_map_read_stretches(map, &lines->stretches, &rest);
    struct line_ranges ranges = {};
    vec_each (stretch, &lines->stretches)
        vec_push(&ranges,
                 {stretch->start, stretch->end, interner_add(&lines->units, stretch->unit)});
    line_ranges_flatten(&ranges, &lines->code);
    vec_free(&ranges);
    list_blocks(lines, rest);
    lines->functions = delphi_map_read_names(map, NAME_FUNCTIONS, &lines->names);
}

void delphi_lines_deinit(struct delphi_lines *lines)
{
    vec_free(&lines->stretches);
    interner_free(&lines->units);
    vec_free(&lines->blocks);
    vec_free(&lines->code);
    name_builder_free(&lines->names);
}

struct rows {
    struct line_row *items;
    size_t count, capacity;
};

// As in "12 0001:00002C4C  13 0001:00002C57". A line that made no code has offset 0, or the next
// unit's start.
static bool read_block(const struct delphi_lines *lines, const struct delphi_block *block,
                       uint32_t file, struct rows *rows)
{
    struct span unit = lines->units.keys.items[block->unit - 1], rest = block->rows;
    for (uint64_t line, address; words_take_number(&rest, 10, &line);) {
        const struct delphi_segment *segment = delphi_map_take_place(lines->map, &rest, &address);
        if (!segment)
            return false;
        const struct delphi_stretch *stretch = delphi_stretch_at(&lines->stretches, address);
        if (stretch && span_equal(stretch->unit, unit))
            vec_push(rows, {address, file, (uint32_t)line});
    }
    return !rest.size || words_take(&rest, "Bound resource") || words_take(&rest, "Program entry");
}

// The map does not say where a line's code ends. It ends with its function at the latest.
static void add_sequences(const struct delphi_lines *lines, struct rows *rows,
                          struct line_builder *out)
{
    uint64_t end = 0;
    vec_sort_by_leading_u64(rows);
    vec_each (row, rows) {
        if (row->address >= end) {
            line_builder_end_sequence(out, end);
            end = name_table_find(&lines->functions, row->address).end;
        }
        if (row->address < end)
            vec_push(&out->rows, *row);
    }
    line_builder_end_sequence(out, end);
}

bool delphi_read_unit(const struct delphi_lines *lines, size_t index, struct line_builder *out)
{
    const struct delphi_block *blocks = lines->blocks.items;
    struct rows rows = {};
    bool intact = true;
    for (size_t i = count_up_to_u64(blocks, lines->blocks.count, sizeof *blocks, index);
         i < lines->blocks.count && blocks[i].unit == index + 1; i++)
        intact &=
            read_block(lines, &blocks[i], line_builder_add_string(out, blocks[i].file), &rows);
    add_sequences(lines, &rows, out);
    vec_free(&rows);
    return intact;
}
