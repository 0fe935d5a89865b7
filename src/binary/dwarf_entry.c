#include "binary/dwarf_entry.h"

enum { MAX_CODE = 1 << 20, MAX_HELD_STEPS = 1 << 16 };

static enum dwarf_form known_form(uint64_t form)
{
    switch (form) {
    case 0x1f01:
        return FORM_ADDRX;
    case 0x1f02:
        return FORM_STRX;
    case 0x1f20:
        return FORM_REF_ALT;
    case 0x1f21:
        return FORM_STRP_SUP;
    default:
        return form && form != 2 && form <= FORM_ADDRX4 ? form : FORM_UNKNOWN;
    }
}

static uint8_t layout_of(enum dwarf_form form, const struct dwarf_unit *unit)
{
    enum { ADDRESS = LAYOUT_UNKNOWN + 1, OFFSET };
    // clang-format off
    static const uint8_t layouts[] = {
        [FORM_DATA1] = 1, [FORM_FLAG] = 1, [FORM_REF1] = 1, [FORM_STRX1] = 1, [FORM_ADDRX1] = 1,
        [FORM_DATA2] = 2, [FORM_REF2] = 2, [FORM_STRX2] = 2, [FORM_ADDRX2] = 2,
        [FORM_STRX3] = 3, [FORM_ADDRX3] = 3,
        [FORM_DATA4] = 4, [FORM_REF4] = 4, [FORM_REF_SUP4] = 4, [FORM_STRX4] = 4, [FORM_ADDRX4] = 4,
        [FORM_DATA8] = 8, [FORM_REF8] = 8, [FORM_REF_SUP8] = 8, [FORM_REF_SIG8] = 8,
        [FORM_DATA16] = 16, [FORM_ADDR] = ADDRESS,
        [FORM_STRP] = OFFSET, [FORM_LINE_STRP] = OFFSET, [FORM_STRP_SUP] = OFFSET,
        [FORM_REF_ADDR] = OFFSET, [FORM_REF_ALT] = OFFSET, [FORM_SEC_OFFSET] = OFFSET,
        [FORM_SDATA] = LAYOUT_LEB, [FORM_UDATA] = LAYOUT_LEB, [FORM_REF_UDATA] = LAYOUT_LEB,
        [FORM_STRX] = LAYOUT_LEB, [FORM_ADDRX] = LAYOUT_LEB, [FORM_LOCLISTX] = LAYOUT_LEB,
        [FORM_RNGLISTX] = LAYOUT_LEB,
        [FORM_BLOCK] = LAYOUT_BLOCK, [FORM_EXPRLOC] = LAYOUT_BLOCK, [FORM_BLOCK1] = LAYOUT_BLOCK1,
        [FORM_BLOCK2] = LAYOUT_BLOCK2, [FORM_BLOCK4] = LAYOUT_BLOCK4,
        [FORM_STRING] = LAYOUT_STRING, [FORM_INDIRECT] = LAYOUT_INDIRECT,
        [FORM_UNKNOWN] = LAYOUT_UNKNOWN,
    };
    // clang-format on
    uint8_t layout = layouts[form];
    if (layout == ADDRESS || (form == FORM_REF_ADDR && unit->version == 2))
        return unit->address_size;
    return layout == OFFSET ? unit->offset_size : layout;
}

struct dwarf_value dwarf_read_value(struct cursor *in, const struct dwarf_unit *unit, uint64_t form)
{
    enum dwarf_form known = known_form(form);
    return (struct dwarf_value){dwarf_read_layout(in, layout_of(known, unit)), known};
}

static enum dwarf_role role_of(uint64_t tag)
{
    switch (tag) {
    case 0x11: // compile_unit
    case 0x3c: // partial_unit
    case 0x4a: // skeleton_unit
        return ROLE_UNIT;
    case 0x2e: // subprogram
        return ROLE_FUNCTION;
    case 0x1d: // inlined_subroutine
        return ROLE_INLINED;
    case 0x02: // class_type
    case 0x13: // structure_type
    case 0x17: // union_type
        return ROLE_AGGREGATE;
    case 0x01:   // array_type
    case 0x04:   // enumeration_type
    case 0x15:   // subroutine_type
    case 0x48:   // call_site
    case 0x4109: // GNU_call_site
        return ROLE_CODELESS;
    default:
        return ROLE_OTHER;
    }
}

static enum dwarf_field unit_field_of(uint64_t attribute)
{
    switch (attribute) {
    case 0x10:
        return FIELD_LINES;
    case 0x13:
        return FIELD_LANGUAGE;
    case 0x1b:
        return FIELD_FOLDER;
    case 0x72:
        return FIELD_STR_OFFSETS_BASE;
    case 0x73:
    case 0x2133:
        return FIELD_ADDR_BASE;
    case 0x74:
        return FIELD_RNGLISTS_BASE;
    case 0x2132:
        return FIELD_RANGES_BASE;
    case 0x76:
    case 0x2130:
        return FIELD_SPLIT_NAME;
    case 0x2131:
        return FIELD_SPLIT_ID;
    default:
        return FIELD_UNUSED;
    }
}

static enum dwarf_field field_of(uint64_t attribute, enum dwarf_role role)
{
    if (role == ROLE_OTHER)
        return FIELD_UNUSED;
    if (role == ROLE_AGGREGATE || role == ROLE_CODELESS)
        return attribute == 0x01 ? FIELD_SIBLING : FIELD_UNUSED;
    switch (attribute) {
    case 0x03:
        return FIELD_NAME;
    case 0x6e:
    case 0x2007:
        return FIELD_LINKAGE_NAME;
    case 0x31:
    case 0x47:
        return FIELD_ORIGIN;
    case 0x11:
        return FIELD_LOW_PC;
    case 0x12:
        return FIELD_HIGH_PC;
    case 0x55:
        return FIELD_RANGES;
    case 0x58:
        return FIELD_CALL_FILE;
    case 0x59:
        return FIELD_CALL_LINE;
    default:
        return role == ROLE_UNIT ? unit_field_of(attribute) : FIELD_UNUSED;
    }
}

// Reads what follows the code. The steps are in the cache's scratch array.
static struct dwarf_abbrev compile(struct dwarf_abbrev_cache *cache, const struct dwarf_unit *unit,
                                   struct cursor *in)
{
    struct dwarf_abbrev abbrev = {.role = role_of(dwarf_uleb(in))};
    abbrev.has_children = cursor_u8(in);
    cache->steps.count = 0;
    vec_reserve(&cache->steps, 1);
    for (;;) {
        uint64_t attribute = dwarf_uleb(in);
        uint64_t form = dwarf_uleb(in);
        if (!attribute && !form)
            break;
        struct dwarf_step step = {.skip = abbrev.tail, .form = known_form(form)};
        step.layout = layout_of(step.form, unit);
        step.field = field_of(attribute, abbrev.role);
        if (form == FORM_IMPLICIT_CONST)
            step.implicit_value = (uint32_t)cursor_sleb(in);
        if (step.field == FIELD_UNUSED && step.layout < LAYOUT_LEB && abbrev.tail < INT16_MAX) {
            abbrev.tail += step.layout;
        } else if (step.layout || !(abbrev.fields >> step.field & 1)) { // Steps must cost bytes.
            vec_push(&cache->steps, step);
            abbrev.fields |= 1U << step.field;
            abbrev.tail = 0;
        }
    }
    abbrev.steps = cache->steps.items;
    abbrev.step_count = (uint32_t)cache->steps.count;
    return abbrev;
}

static struct cursor table_of(const struct dwarf_unit *unit)
{
    return cursor_at(unit->dwarf->sections[DWARF_ABBREV], unit->abbrev_offset);
}

bool dwarf_find_abbrev(struct dwarf_abbrev_cache *cache, const struct dwarf_unit *unit,
                       uint64_t code, struct dwarf_abbrev *abbrev)
{
    struct cursor in = table_of(unit);
    for (uint64_t found; (found = dwarf_uleb(&in));) {
        if (found == code) {
            struct cursor rest = in;
            *abbrev = compile(cache, unit, &rest);
            return !rest.failed;
        }
        dwarf_uleb(&in);
        cursor_u8(&in);
        for (uint64_t attribute = 1, form = 1; attribute || form;) {
            attribute = dwarf_uleb(&in);
            form = dwarf_uleb(&in);
            if (form == FORM_IMPLICIT_CONST)
                dwarf_uleb(&in);
        }
    }
    return false;
}

static void compile_table(struct dwarf_abbrev_cache *cache, const struct dwarf_unit *unit,
                          struct dwarf_abbrevs *table)
{
    struct cursor in = table_of(unit);
    size_t last_code = min_u64(MAX_CODE, cursor_left(&in) + UINT8_MAX);
    cache->abbrevs.count = 0;
    for (uint64_t code; (code = dwarf_uleb(&in)) && code <= last_code;) {
        struct dwarf_abbrev abbrev = compile(cache, unit, &in);
        if (in.failed)
            break;
        size_t size = abbrev.step_count * sizeof *abbrev.steps;
        if (size)
            abbrev.steps = arena_copy(&cache->arena, abbrev.steps, size);
        cache->held_steps += abbrev.step_count;
        vec_extend_to(&cache->abbrevs, code);
        cache->abbrevs.items[code - 1] = abbrev;
    }
    table->count = cache->abbrevs.count;
    table->items =
        arena_copy(&cache->arena, cache->abbrevs.items, table->count * sizeof *table->items);
    cache->held_steps += table->count;
}

struct dwarf_abbrevs dwarf_abbrevs_of(struct dwarf_abbrev_cache *cache,
                                      const struct dwarf_unit *unit)
{
    struct cursor in = table_of(unit);
    if (!cursor_left(&in))
        return (struct dwarf_abbrevs){};
    struct dwarf_abbrevs table = {.sizes = unit->version << 16 | unit->address_size << 8 |
                                           unit->offset_size};
    uint32_t *slot = table_slot(&cache->by_key, (uintptr_t)(in.bytes.data + in.offset));
    if (!*slot || cache->tables.items[*slot - 1].sizes != table.sizes) {
        compile_table(cache, unit, &table);
        vec_push(&cache->tables, table);
        *slot = (uint32_t)cache->tables.count;
    }
    return cache->tables.items[*slot - 1];
}

void dwarf_abbrev_cache_trim(struct dwarf_abbrev_cache *cache)
{
    if (cache->held_steps > MAX_HELD_STEPS)
        dwarf_abbrev_cache_clear(cache);
}

void dwarf_abbrev_cache_clear(struct dwarf_abbrev_cache *cache)
{
    table_free(&cache->by_key);
    vec_free(&cache->tables);
    vec_free(&cache->abbrevs);
    vec_free(&cache->steps);
    arena_free(&cache->arena);
    cache->held_steps = 0;
}
