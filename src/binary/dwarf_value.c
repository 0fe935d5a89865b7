#include "binary/dwarf_value.h"

// DWARF 5, section 7.25.
enum range_kind {
    RANGE_END,
    RANGE_BASE_INDEX,
    RANGE_INDEX_INDEX,
    RANGE_INDEX_LENGTH,
    RANGE_OFFSETS,
    RANGE_BASE,
    RANGE_START_END,
    RANGE_START_LENGTH,
};

uint8_t dwarf_read_length(struct cursor *in, uint64_t *length)
{
    *length = cursor_u32(in);
    if (*length != UINT32_MAX)
        return 4;
    *length = cursor_u64(in);
    return 8;
}

static uint64_t indexed(struct span section, uint64_t base, uint64_t index, size_t size)
{
    struct cursor in = cursor_at(section, base + index * size);
    uint64_t value = dwarf_uint(&in, size);
    return in.failed ? UINT64_MAX : value;
}

static struct span string_in(struct span section, uint64_t offset)
{
    struct cursor in = cursor_at(section, offset);
    const char *text = cursor_text(&in);
    return (struct span){(const uint8_t *)text, in.failed ? 0 : in.offset - offset - 1};
}

struct span dwarf_string(const struct dwarf_unit *unit, struct dwarf_value value,
                         struct span inline_source)
{
    const struct span *sections = unit->dwarf->sections;
    const struct dwarf *supplement = unit->dwarf->supplement;
    if (value.form == FORM_STRP)
        return string_in(sections[DWARF_STR], value.number);
    if (value.form == FORM_STRING)
        return string_in(inline_source, value.number);
    if (value.form == FORM_LINE_STRP)
        return string_in(sections[DWARF_LINE_STR], value.number);
    if (value.form == FORM_STRP_SUP && supplement)
        return string_in(supplement->sections[DWARF_STR], value.number);
    if (value.form != FORM_STRX && (value.form < FORM_STRX1 || value.form > FORM_STRX4))
        return span_of_text("");
    return string_in(sections[DWARF_STR],
                     indexed(sections[DWARF_STR_OFFSETS], unit->str_offsets_base, value.number,
                             unit->offset_size));
}

static const struct dwarf_unit *unit_holding(const struct dwarf *dwarf, uint64_t offset)
{
    for (size_t low = 0, high = dwarf ? dwarf->units.count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        const struct dwarf_unit *unit = &dwarf->units.items[middle];
        if (offset < unit->offset)
            high = middle;
        else if (offset >= unit->end)
            low = middle + 1;
        else
            return unit;
    }
    return nullptr;
}

const struct dwarf_unit *dwarf_reference(const struct dwarf_unit *unit, struct dwarf_value value,
                                         uint64_t *offset)
{
    *offset = value.number;
    if (value.form >= FORM_REF1 && value.form <= FORM_REF_UDATA) {
        *offset += unit->offset;
        return value.number < unit->end - unit->offset ? unit : nullptr;
    }
    if (value.form == FORM_REF_ADDR)
        return *offset >= unit->offset && *offset < unit->end ? unit
                                                              : unit_holding(unit->dwarf, *offset);
    if (value.form == FORM_REF_ALT || value.form == FORM_REF_SUP4 || value.form == FORM_REF_SUP8)
        return unit_holding(unit->dwarf->supplement, *offset);
    return nullptr;
}

static uint64_t address_at(const struct dwarf_unit *unit, uint64_t index)
{
    return indexed(unit->dwarf->sections[DWARF_ADDR], unit->addr_base, index, unit->address_size);
}

static bool is_address_index(enum dwarf_form form)
{
    return form == FORM_ADDRX || (form >= FORM_ADDRX1 && form <= FORM_ADDRX4);
}

uint64_t dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value)
{
    return is_address_index(value.form) ? address_at(unit, value.number) : value.number;
}

struct range_sink {
    const struct dwarf_unit *unit;
    uint64_t owner;
    struct line_ranges *out;
};

static inline void add_range(struct range_sink sink, uint64_t start, uint64_t end)
{
    if (start < end && dwarf_is_code(sink.unit->dwarf, start))
        vec_push(sink.out, {start, end, sink.owner});
}

static bool add_old_list(struct range_sink sink, uint64_t offset)
{
    const struct dwarf_unit *unit = sink.unit;
    struct cursor in = cursor_at(unit->dwarf->sections[DWARF_RANGES], unit->ranges_base + offset);
    uint64_t base = unit->base_address;
    uint64_t base_mark = UINT64_MAX >> (64 - unit->address_size * 8);
    for (;;) {
        uint64_t start = dwarf_uint(&in, unit->address_size);
        uint64_t end = dwarf_uint(&in, unit->address_size);
        if (in.failed || (!start && !end))
            return !in.failed;
        if (start == base_mark)
            base = end;
        else
            add_range(sink, base + start, base + end);
    }
}

static bool add_list(struct range_sink sink, uint64_t offset)
{
    const struct dwarf_unit *unit = sink.unit;
    struct cursor in = cursor_at(unit->dwarf->sections[DWARF_RNGLISTS], offset);
    uint64_t base = unit->base_address;
    bool base_is_live = true;
    for (uint8_t kind; (kind = cursor_u8(&in)) != RANGE_END;) {
        if (kind > RANGE_START_LENGTH)
            return false;
        uint64_t first = kind < RANGE_BASE ? dwarf_uleb(&in) : dwarf_uint(&in, unit->address_size);
        if (kind < RANGE_OFFSETS)
            first = address_at(unit, first);
        if (kind == RANGE_BASE || kind == RANGE_BASE_INDEX) {
            base = first;
            base_is_live = dwarf_is_code(unit->dwarf, base);
        } else if (kind == RANGE_OFFSETS) {
            uint64_t second = dwarf_uleb(&in);
            if (base_is_live)
                add_range(sink, base + first, base + second);
        } else if (kind == RANGE_INDEX_INDEX) {
            add_range(sink, first, address_at(unit, dwarf_uleb(&in)));
        } else if (kind == RANGE_START_END) {
            add_range(sink, first, dwarf_uint(&in, unit->address_size));
        } else {
            add_range(sink, first, first + dwarf_uleb(&in));
        }
    }
    return !in.failed;
}

bool dwarf_add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                      uint64_t owner, struct line_ranges *out)
{
    struct range_sink sink = {unit, owner, out};
    if (dwarf_has(entry, FIELD_RANGES)) {
        struct dwarf_value list = entry->values[FIELD_RANGES];
        if (unit->version < 5)
            return add_old_list(sink, list.number);
        if (list.form != FORM_RNGLISTX)
            return add_list(sink, list.number);
        uint64_t offset = indexed(unit->dwarf->sections[DWARF_RNGLISTS], unit->rnglists_base,
                                  list.number, unit->offset_size);
        return offset != UINT64_MAX && add_list(sink, unit->rnglists_base + offset);
    }
    if (dwarf_has(entry, FIELD_LOW_PC) && dwarf_has(entry, FIELD_HIGH_PC)) {
        uint64_t start = dwarf_address(unit, entry->values[FIELD_LOW_PC]);
        struct dwarf_value high = entry->values[FIELD_HIGH_PC];
        bool is_address = high.form == FORM_ADDR || is_address_index(high.form);
        add_range(sink, start, is_address ? dwarf_address(unit, high) : start + high.number);
    }
    return true;
}
