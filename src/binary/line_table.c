// Packed, a unit is a header, an index of blocks, the scopes, and the rows. A row holds for the
// code up to the next row, and is stored as its difference from the one before it in its block.
#include "binary/line_table.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "binary/strings.h"

enum { ROWS_PER_BLOCK = 24, NEW_FILE = 1, NEW_SCOPE = 2, FLAG_BITS = 2, LONGEST_ROW = 25 };

struct header {
    uint32_t block_count, scope_count;
};

struct block {
    uint64_t address, row_offset;
};

struct row {
    uint64_t address;
    uint32_t file, line, scope;
};

struct row_writer {
    struct line_packer *packer;
    struct row last;
    size_t room_in_block;
};

static inline uint8_t *put_uleb(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

// Interleaves the two signs, so that small differences stay small.
static inline uint32_t fold(uint32_t difference)
{
    return difference << 1 ^ -(difference >> 31);
}

static inline uint32_t unfold(uint64_t folded)
{
    return (uint32_t)(folded >> 1 ^ -(folded & 1));
}

static inline void write_row(struct row_writer *writer, struct row row)
{
    struct row last = writer->last;
    if (row.line == last.line && row.file == last.file && row.scope == last.scope)
        return;
    struct buffer *rows = &writer->packer->rows;
    if (!writer->room_in_block || row.address - last.address > UINT32_MAX) {
        struct block block = {row.address, rows->count};
        buffer_bytes(&writer->packer->blocks, &block, sizeof block);
        vec_reserve(rows, rows->count + (size_t)ROWS_PER_BLOCK * LONGEST_ROW);
        writer->room_in_block = ROWS_PER_BLOCK;
        last = (struct row){.address = row.address};
    }
    unsigned flags = (row.file != last.file) * NEW_FILE | (row.scope != last.scope) * NEW_SCOPE;
    uint8_t *out = rows->items + rows->count;
    out = put_uleb(out, (row.address - last.address) << FLAG_BITS | flags);
    out = put_uleb(out, fold(row.line - last.line));
    if (flags & NEW_FILE)
        out = put_uleb(out, row.file);
    if (flags & NEW_SCOPE)
        out = put_uleb(out, fold(row.scope - last.scope));
    rows->count = (size_t)(out - rows->items);
    writer->room_in_block--;
    writer->last = row;
}

// Steps through the scopes' boundaries while the rows go by.
struct merger {
    struct row_writer writer;
    const struct line_boundary *next, *end;
    struct row now;
};

static inline void advance_to(struct merger *merger, uint64_t address)
{
    for (; merger->next < merger->end && merger->next->address <= address; merger->next++) {
        merger->now.address = merger->next->address;
        merger->now.scope = (uint32_t)merger->next->owner;
        if (merger->now.address < address)
            write_row(&merger->writer, merger->now);
    }
    merger->now.address = address;
}

static inline void merge_row(struct merger *merger, uint64_t address, uint32_t file, uint32_t line)
{
    advance_to(merger, address);
    merger->now.file = file;
    merger->now.line = line;
    write_row(&merger->writer, merger->now);
}

static void pack_rows(struct line_packer *packer, const struct line_builder *builder,
                      const uint32_t *string_offsets)
{
    const struct line_boundary *boundaries = packer->boundaries.items;
    struct merger merger = {
        .writer.packer = packer, .next = boundaries, .end = boundaries + packer->boundaries.count};
    uint64_t end = 0;
    vec_each (sequence, &builder->sequences) {
        if (sequence->start < end)
            continue; // The linker folded two functions into one.
        if (sequence->start > end)
            merge_row(&merger, end, 0, 0);
        const struct line_row *row = builder->rows.items + sequence->first_row;
        for (const struct line_row *last = row + sequence->row_count - 1; row <= last; row++)
            if (row == last || row[1].address != row->address)
                merge_row(&merger, row->address, string_offsets[row->file], row->line);
        end = sequence->end;
    }
    merge_row(&merger, end, 0, 0);
    advance_to(&merger, UINT64_MAX);
}

// Of the rows at a function's entry, the first is its opening line, and later ones are statements.
static struct line_row first_row_at(const struct line_builder *builder, uint64_t address)
{
    size_t below = count_up_to_u64(builder->sequences.items, builder->sequences.count,
                                   sizeof(struct line_sequence), address);
    if (!below || address >= builder->sequences.items[below - 1].end)
        return (struct line_row){};
    const struct line_sequence *sequence = &builder->sequences.items[below - 1];
    const struct line_row *rows = builder->rows.items + sequence->first_row;
    size_t at = count_up_to_u64(rows, sequence->row_count, sizeof *rows, address) - 1;
    while (at && rows[at - 1].address == address)
        at--;
    return rows[at];
}

// A function's first range holds its entry.
static void place_functions(struct line_builder *builder)
{
    vec_each (range, &builder->ranges) {
        struct line_scope *scope = &builder->scopes.items[range->owner - 1];
        if (!scope->parent && !scope->file) {
            struct line_row row = first_row_at(builder, range->start);
            scope->file = row.file;
            scope->line = row.line;
        }
    }
}

static uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size)
{
    return size ? (uint8_t *)memcpy(out, bytes, size) + size : out;
}

struct span line_table_pack(struct arena *owner, struct line_packer *packer,
                            struct line_builder *builder, const uint32_t *string_offsets)
{
    packer->blocks.count = packer->rows.count = 0;
    vec_sort_by_leading_u64(&builder->sequences);
    place_functions(builder);
    line_ranges_flatten(&builder->ranges, &packer->boundaries);
    pack_rows(packer, builder, string_offsets);
    vec_each (scope, &builder->scopes) {
        scope->name = string_offsets[scope->name];
        scope->file = string_offsets[scope->file];
    }
    struct header header = {packer->blocks.count / sizeof(struct block), builder->scopes.count};
    size_t scope_bytes = builder->scopes.count * sizeof(struct line_scope);
    size_t size = sizeof header + packer->blocks.count + scope_bytes + packer->rows.count;
    uint8_t *packed = arena_alloc(owner, size, 1);
    uint8_t *out = put_bytes(packed, &header, sizeof header);
    out = put_bytes(out, packer->blocks.items, packer->blocks.count);
    out = put_bytes(out, builder->scopes.items, scope_bytes);
    put_bytes(out, packer->rows.items, packer->rows.count);
    return (struct span){packed, size};
}

void line_packer_free(struct line_packer *packer)
{
    vec_free(&packer->boundaries);
    vec_free(&packer->blocks);
    vec_free(&packer->rows);
}

struct place {
    struct row row;
    const struct line_scope *scopes;
    size_t scope_count;
};

static struct row search_block(struct cursor in, uint64_t block_address, uint64_t address)
{
    struct row row = {.address = block_address};
    while (cursor_left(&in)) {
        uint64_t step = cursor_uleb(&in);
        row.address += step >> FLAG_BITS;
        if (row.address > address)
            break;
        row.line += unfold(cursor_uleb(&in));
        if (step & NEW_FILE)
            row.file = (uint32_t)cursor_uleb(&in);
        if (step & NEW_SCOPE)
            row.scope += unfold(cursor_uleb(&in));
    }
    return row;
}

static struct place find_place(struct span packed, uint64_t address)
{
    struct cursor in = cursor_at(packed, 0);
    size_t block_count = cursor_u32(&in);
    struct place place = {.scope_count = cursor_u32(&in)};
    const struct block *blocks = (const void *)cursor_take(&in, block_count * sizeof *blocks).data;
    place.scopes = (const void *)cursor_take(&in, place.scope_count * sizeof *place.scopes).data;
    struct span rows = cursor_take(&in, cursor_left(&in));
    size_t below = in.failed ? 0 : count_up_to_u64(blocks, block_count, sizeof *blocks, address);
    if (!below)
        return (struct place){};
    rows = span_slice(rows, 0, below < block_count ? blocks[below].row_offset : rows.size);
    const struct block *block = &blocks[below - 1];
    place.row = search_block(cursor_at(rows, block->row_offset), block->address, address);
    return place;
}

static const char *pooled(struct line_table table, uint32_t offset)
{
    const char *text = strings_at(table.pool, offset);
    return *text ? text : nullptr;
}

// Steps outwards from the place's scope. Null when there is no more.
static const struct line_scope *next_scope(struct place *place)
{
    uint32_t number = place->row.scope;
    if (!number || number > place->scope_count)
        return nullptr;
    const struct line_scope *scope = &place->scopes[number - 1];
    place->row.scope = scope->parent < number ? scope->parent : 0;
    return scope;
}

size_t line_table_frames(struct line_table table, uint64_t address,
                         struct source_frame frames[SOURCE_MAX_FRAMES])
{
    struct place place = find_place(table.packed, address);
    size_t last = 0;
    frames[0] = (struct source_frame){nullptr, pooled(table, place.row.file), place.row.line};
    for (const struct line_scope *scope; (scope = next_scope(&place));) {
        frames[last].symbol = pooled(table, scope->name);
        if (!scope->parent)
            break;
        last += last + 1 < SOURCE_MAX_FRAMES; // The function itself always gets the last frame.
        frames[last] = (struct source_frame){nullptr, pooled(table, scope->file), scope->line};
    }
    return last + 1;
}

struct source_frame line_table_definition(struct line_table table, uint64_t address)
{
    struct place place = find_place(table.packed, address);
    struct line_scope outermost = {.file = place.row.file, .line = place.row.line};
    for (const struct line_scope *scope; (scope = next_scope(&place));)
        outermost = *scope;
    return (struct source_frame){pooled(table, outermost.name), pooled(table, outermost.file),
                                 outermost.line};
}
