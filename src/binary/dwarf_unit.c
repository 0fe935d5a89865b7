#include "binary/dwarf_unit.h"

#include "binary/dwarf_value.h"

#include <inttypes.h>

enum { UNIT_COMPILE = 1, UNIT_TYPE = 2, UNIT_SKELETON = 4, UNIT_SPLIT = 5, UNIT_SPLIT_TYPE = 6 };

static bool is_c_or_cpp(uint64_t language)
{
    static const uint8_t languages[] = {0x01, 0x02, 0x04, 0x0c, 0x19, 0x1a, 0x1d, 0x21};
    return language <= UINT8_MAX && memchr(languages, (int)language, sizeof languages);
}

// Gives the unit's type, or 0 when the header is damaged.
static unsigned read_header(struct cursor in, struct dwarf_unit *unit)
{
    unsigned version = cursor_u16(&in), type = UNIT_COMPILE;
    if (version >= 5) {
        type = cursor_u8(&in);
        unit->address_size = cursor_u8(&in);
    }
    unit->abbrev_offset = cursor_uint(&in, unit->offset_size);
    if (version < 5)
        unit->address_size = cursor_u8(&in);
    if (type == UNIT_SKELETON || type == UNIT_SPLIT)
        unit->split_id = cursor_u64(&in);
    unit->version = (uint8_t)version;
    unit->first_entry = in.offset;
    bool is_sane = version >= 2 && version <= 5 && unit->address_size - 1U < 8;
    return is_sane && !in.failed ? type : 0;
}

static const char *text_field(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                              enum dwarf_field field)
{
    if (!dwarf_has(entry, field))
        return nullptr;
    struct span info = unit->dwarf->sections[DWARF_INFO];
    return (const char *)dwarf_string(unit, entry->values[field], info).data;
}

static bool read_first_entry(struct dwarf_abbrev_cache *cache, struct dwarf_unit *unit,
                             struct dwarf_entry *entry)
{
    struct cursor in = dwarf_entries_at(unit, unit->first_entry);
    struct dwarf_abbrev abbrev;
    if (!dwarf_find_abbrev(cache, unit, cursor_uleb(&in), &abbrev))
        return false;
    dwarf_read_entry(&in, unit, &abbrev, entry);
    unit->str_offsets_base = dwarf_number(entry, FIELD_STR_OFFSETS_BASE);
    unit->addr_base = dwarf_number(entry, FIELD_ADDR_BASE);
    unit->rnglists_base = dwarf_number(entry, FIELD_RNGLISTS_BASE);
    unit->split_ranges_base = dwarf_number(entry, FIELD_RANGES_BASE);
    unit->split_id |= dwarf_number(entry, FIELD_SPLIT_ID);
    unit->has_lines = dwarf_has(entry, FIELD_LINES);
    unit->line_offset = dwarf_number(entry, FIELD_LINES);
    unit->is_c_or_cpp = is_c_or_cpp(dwarf_number(entry, FIELD_LANGUAGE));
    if (dwarf_has(entry, FIELD_LOW_PC))
        unit->base_address = dwarf_address(unit, entry->values[FIELD_LOW_PC]);
    unit->split_name = text_field(unit, entry, FIELD_SPLIT_NAME);
    const char *folder = text_field(unit, entry, FIELD_FOLDER);
    unit->folder = folder ? folder : "";
    return !in.failed;
}

// The linker may point several units at the one copy of a function that it kept, which is the first
// unit's. Among ranges, the last one added wins.
static void reverse(struct line_ranges *ranges)
{
    for (size_t i = 0; i < ranges->count / 2; i++) {
        struct line_range moved = ranges->items[i];
        ranges->items[i] = ranges->items[ranges->count - 1 - i];
        ranges->items[ranges->count - 1 - i] = moved;
    }
}

bool dwarf_init(struct dwarf *dwarf, struct line_ranges *ranges, struct error *err)
{
    struct dwarf_abbrev_cache cache = {};
    bool intact = true;
    for (struct cursor in = cursor_at(dwarf->sections[DWARF_INFO], 0); cursor_left(&in);) {
        struct dwarf_unit unit = {.dwarf = dwarf, .offset = in.offset};
        uint64_t length;
        unit.offset_size = dwarf_read_length(&in, &length);
        uint64_t header = in.offset;
        cursor_take(&in, length);
        unit.end = in.offset;
        unsigned type = in.failed ? 0 : read_header(dwarf_entries_at(&unit, header), &unit);
        if (type == UNIT_TYPE || type == UNIT_SPLIT_TYPE)
            continue;
        struct dwarf_entry entry;
        bool is_read = type && read_first_entry(&cache, &unit, &entry);
        if (is_read)
            vec_push(&dwarf->units, unit);
        if (is_read && (!ranges || dwarf_add_ranges(&unit, &entry, dwarf->units.count, ranges)))
            continue;
        if (intact)
            intact = error_set(err, "the DWARF unit at 0x%" PRIx64 " cannot be read", unit.offset);
    }
    if (ranges)
        reverse(ranges);
    dwarf_abbrev_cache_clear(&cache);
    return intact;
}

void dwarf_deinit(struct dwarf *dwarf)
{
    vec_free(&dwarf->units);
}

// The row of the package's index for a unit, from 1; 0 when there is none.
static uint32_t package_row(struct span ids, struct span rows, uint32_t slots, uint64_t id)
{
    uint64_t slot = id, stride = id >> 32 | 1;
    for (uint32_t tries = 0; tries < slots; tries++, slot += stride) {
        struct cursor id_in = cursor_at(ids, (slot & (slots - 1)) * 8);
        struct cursor row_in = cursor_at(rows, (slot & (slots - 1)) * 4);
        uint32_t row = cursor_u32(&row_in);
        if (!row || cursor_u64(&id_in) == id)
            return row;
    }
    return 0;
}

// Narrows a package's sections to one unit's share of each.
static bool select_from_package(struct span *sections, uint64_t id)
{
    struct cursor in = cursor_at(sections[DWARF_CU_INDEX], 0);
    bool is_standard = cursor_u32(&in) >= 5;
    uint64_t columns = cursor_u32(&in), units = cursor_u32(&in), slots = cursor_u32(&in);
    struct span ids = cursor_take(&in, slots * 8), rows = cursor_take(&in, slots * 4);
    uint32_t row = package_row(ids, rows, (uint32_t)slots, id);
    struct cursor offsets = cursor_at(in.bytes, in.offset + row * columns * 4);
    struct cursor sizes = cursor_at(in.bytes, in.offset + (units + row) * columns * 4);
    for (uint64_t i = 0; i < columns && !in.failed; i++) {
        uint32_t column = cursor_u32(&in), offset = cursor_u32(&offsets), size = cursor_u32(&sizes);
        struct span *section = column == 1                  ? &sections[DWARF_INFO]
                               : column == 3                ? &sections[DWARF_ABBREV]
                               : column == 6                ? &sections[DWARF_STR_OFFSETS]
                               : column == 8 && is_standard ? &sections[DWARF_RNGLISTS]
                                                            : nullptr;
        if (section)
            *section = span_slice(*section, offset, size);
    }
    return row && !in.failed && !sizes.failed;
}

bool dwarf_split_init(struct dwarf_split *split, const struct dwarf *file,
                      const struct dwarf_unit *skeleton)
{
    const struct dwarf *main = skeleton->dwarf;
    *split =
        (struct dwarf_split){.dwarf = {.code_start = main->code_start, .code_end = main->code_end}};
    struct span *sections = memcpy(split->dwarf.sections, file->sections, sizeof file->sections);
    if (sections[DWARF_CU_INDEX].size && !select_from_package(sections, skeleton->split_id))
        return false;
    sections[DWARF_ADDR] = main->sections[DWARF_ADDR];
    sections[DWARF_RANGES] = main->sections[DWARF_RANGES];
    struct error unused; // A unit that cannot be read is one that is not found.
    dwarf_init(&split->dwarf, nullptr, &unused);
    vec_each (unit, &split->dwarf.units) {
        unit->base_address = skeleton->base_address;
        unit->addr_base = skeleton->addr_base;
        unit->ranges_base = skeleton->split_ranges_base;
        // Tables of offsets start right after their headers, which came with version 5.
        unsigned length_size = unit->offset_size == 8 ? 12 : 4;
        unit->str_offsets_base = unit->version >= 5 ? length_size + 4 : 0;
        unit->rnglists_base = length_size + 8;
        if (unit->split_id == skeleton->split_id)
            split->unit = unit;
    }
    return split->unit;
}

bool dwarf_has_split_unit(const struct dwarf *file, const struct dwarf_unit *skeleton)
{
    struct dwarf_split split;
    bool found = dwarf_split_init(&split, file, skeleton);
    dwarf_deinit(&split.dwarf);
    return found;
}
