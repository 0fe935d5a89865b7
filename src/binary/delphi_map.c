#include "binary/delphi_map.h"

#include "base/sort.h"
#include "base/words.h"
#include "binary/pe_linkage.h"

#define LAST_LINE "Program entry point at"
enum { MOST_SEGMENTS = 256, HEADING_BYTES = 256, ENDING_BYTES = 1024 };

static bool is_word(struct span word, const char *text)
{
    return span_equal(word, span_of_text(text));
}

static bool take_heading(struct span *text)
{
    words_skip_byte_order_mark(text);
    return is_word(words_next(text), "Start") && is_word(words_next(text), "Length") &&
           is_word(words_next(text), "Name") && is_word(words_next(text), "Class");
}

bool delphi_map_has_magic(struct span bytes)
{
    bytes.size = min_u64(bytes.size, HEADING_BYTES);
    return take_heading(&bytes);
}

static bool take_pair(struct span *words, uint64_t *segment, uint64_t *offset)
{
    return words_take_number(words, 16, segment) && words_take(words, ":") &&
           words_take_number(words, 16, offset);
}

// As in " 0001:00401000 00002D08H .text   CODE".
static bool read_segment(struct span line, struct delphi_segment *segment)
{
    if (!take_pair(&line, &segment->number, &segment->start) ||
        !words_take_number(&line, 16, &segment->size) || !words_take(&line, "H"))
        return false;
    words_next(&line);
    struct span class = words_next(&line);
    segment->is_code = is_word(class, "CODE") || is_word(class, "ICODE");
    segment->is_per_thread = is_word(class, "TLS");
    return true;
}

// What follows the words that start the last line; empty when they are missing.
static struct span entry_point_text(struct span text)
{
    words_skip(&text, text.size - min_u64(text.size, ENDING_BYTES));
    words_skip(&text, words_find(text, LAST_LINE));
    words_take(&text, LAST_LINE);
    return text;
}

void delphi_map_init(struct delphi_map *map, struct span bytes)
{
    *map = (struct delphi_map){.text = bytes};
    struct span rest = bytes;
    take_heading(&rest);
    for (struct delphi_segment segment = {}; map->segments.count < MOST_SEGMENTS;) {
        map->body_offset = bytes.size - rest.size;
        if (!read_segment(words_next_line(&rest), &segment))
            break;
        vec_push(&map->segments, segment);
    }
    map->has_names = words_find(rest, "Publics by") < rest.size;
    map->is_whole = entry_point_text(bytes).size;
}

void delphi_map_deinit(struct delphi_map *map)
{
    vec_free(&map->segments);
}

const struct delphi_segment *delphi_map_take_place(const struct delphi_map *map, struct span *words,
                                                   uint64_t *address)
{
    uint64_t number, offset;
    if (!take_pair(words, &number, &offset))
        return nullptr;
    vec_each (segment, &map->segments) {
        if (segment->number == number && segment->address && offset <= INT32_MAX) {
            *address = segment->address + offset;
            return segment;
        }
    }
    return nullptr;
}

static bool fills_section(const struct pe *program, const struct delphi_segment *segment)
{
    enum { PARAGRAPH_BYTES = 16, PAGE_BYTES = 4096 };
    const struct pe_section *section =
        pe_section_at(program, segment->address - program->image_base);
    return section && section->is_code && program->image_base + section->rva == segment->address &&
           (section->memory_size == segment->size ||
            section->memory_size == align_up(segment->size, PARAGRAPH_BYTES) ||
            section->memory_size == align_up(segment->size, PAGE_BYTES));
}

bool delphi_map_place(struct delphi_map *map, const struct pe *program)
{
    if (!map->segments.count || !program->section_count)
        return false;
    // Up to Delphi 7, a segment has no start, and its number is that of a section. Later starts are
    // taken from the first, since a program may have been rebased.
    uint64_t first_start = map->segments.items[0].start;
    bool matches = true;
    vec_each (segment, &map->segments) {
        if (first_start && !segment->is_per_thread)
            segment->address =
                program->image_base + program->sections[0].rva + segment->start - first_start;
        else if (!first_start && segment->number - 1 < program->section_count)
            segment->address = program->image_base + program->sections[segment->number - 1].rva;
        matches &= !segment->is_code || !segment->size || fills_section(program, segment);
    }
    struct span words = entry_point_text(map->text);
    uint64_t entry;
    map->program = program;
    return matches && delphi_map_take_place(map, &words, &entry) &&
           entry == program->image_base + program->entry_rva;
}

// As in " 0001:00002C4C 0000006A C=CODE  S=.text  G=(none)  M=Vcl.Forms  ACBP=A9".
void delphi_map_read_stretches(const struct delphi_map *map, struct delphi_stretches *stretches,
                               struct span *rest)
{
    *rest = map->text;
    words_skip(rest, map->body_offset);
    for (struct span line; (line = words_next_line(rest)).size && !words_take(&line, "Address");) {
        uint64_t start, size;
        if (!delphi_map_take_place(map, &line, &start) || !words_take_number(&line, 16, &size))
            continue;
        words_skip(&line, words_find(line, "M="));
        if (words_take(&line, "M=") && size && size <= INT32_MAX)
            vec_push(stretches, {start, start + size, words_next(&line)});
    }
    vec_sort_by_leading_u64(stretches);
}

const struct delphi_stretch *delphi_stretch_at(const struct delphi_stretches *stretches,
                                               uint64_t address)
{
    size_t below =
        count_up_to_u64(stretches->items, stretches->count, sizeof *stretches->items, address);
    return below && address < stretches->items[below - 1].end ? &stretches->items[below - 1]
                                                              : nullptr;
}

struct public_name {
    uint64_t address, limit;
    struct span name, unit;
};

// Class tables and type information, as in "Unit..TForm", and unwind data lie among the code.
static bool is_name_of_data(struct span name)
{
    return words_find(name, "..") < name.size || *name.data == '.' ||
           words_find(name, "$pdata$") < name.size || words_find(name, "$unwind$") < name.size;
}

// So does a resource string: the address of the variable that holds the module, and a small number.
static bool is_resource_string(const struct pe *program, uint64_t address, uint64_t size)
{
    size_t word = pe_word_size(program);
    if (size != 2 * word)
        return false;
    struct cursor in = cursor_at(pe_view_from_rva(program, address - program->image_base), 0);
    const struct pe_section *target =
        pe_section_at(program, cursor_uint(&in, word) - program->image_base);
    return target && !target->is_code && cursor_uint(&in, word) <= UINT16_MAX;
}

static void add_name(struct name_builder *builder, const struct public_name *public, uint64_t size)
{
    struct span rest = public->name;
    bool has_unit = span_equal(span_slice(rest, 0, public->unit.size), public->unit) &&
                    rest.size > public->unit.size && rest.data[public->unit.size] == '.';
    if (has_unit || !public->unit.size) {
        name_builder_add(builder, public->address, name_size(size, 0), public->name);
        return;
    }
    name_builder_add(builder, public->address, name_size(size, 0), public->unit);
    builder->strings.items[builder->strings.count - 1] = '.';
    name_builder_add_string(builder, public->name);
}

struct public_names {
    struct public_name *items;
    size_t count, capacity;
};

// The names are listed twice, in different orders. This reads the first list.
static void read_publics(const struct delphi_map *map, bool wants_code,
                         struct public_names *publics)
{
    struct delphi_stretches stretches = {};
    struct span rest;
    delphi_map_read_stretches(map, &stretches, &rest);
    for (struct span line; (line = words_next_line(&rest)).size && *line.data == '0';) {
        struct public_name public = {};
        const struct delphi_segment *segment = delphi_map_take_place(map, &line, &public.address);
        if (!segment || segment->is_code != wants_code || !(public.name = words_trimmed(line)).size)
            continue;
        const struct delphi_stretch *stretch = delphi_stretch_at(&stretches, public.address);
        public.unit = stretch ? stretch->unit : (struct span){};
        public.limit = stretch           ? stretch->end
                       : stretches.count ? 0
                                         : segment->address + segment->size;
        if (public.address < public.limit)
            vec_push(publics, public);
    }
    vec_sort_by_leading_u64(publics);
    vec_free(&stretches);
}

struct name_table delphi_map_read_names(const struct delphi_map *map, enum name_kind kind,
                                        struct name_builder *builder)
{
    struct public_names publics = {};
    read_publics(map, kind == NAME_FUNCTIONS, &publics);
    const struct public_name *next = publics.items;
    vec_each (public, &publics) {
        const struct public_name *end = publics.items + publics.count;
        while (next < end && next->address <= public->address)
            next++;
        uint64_t size =
            min_u64(next < end ? next->address : UINT64_MAX, public->limit) - public->address;
        if (!is_name_of_data(public->name) &&
            (kind == NAME_VARIABLES || !is_resource_string(map->program, public->address, size)))
            add_name(builder, public, size);
    }
    vec_free(&publics);
    return name_builder_finish(builder, buffer_view(&builder->strings));
}
