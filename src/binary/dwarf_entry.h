// Debugging information entries and their abbreviations (DWARF 5, section 7.5). An abbreviation is
// compiled into steps that jump over all that weft does not ask about.
#pragma once

#include "base/cursor.h"
#include "base/table.h"
#include "binary/dwarf.h"

enum dwarf_form {
    FORM_ADDR = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_SDATA = 0x0d,
    FORM_STRP = 0x0e,
    FORM_UDATA = 0x0f,
    FORM_REF_ADDR = 0x10,
    FORM_REF1 = 0x11,
    FORM_REF2 = 0x12,
    FORM_REF4 = 0x13,
    FORM_REF8 = 0x14,
    FORM_REF_UDATA = 0x15,
    FORM_INDIRECT = 0x16,
    FORM_SEC_OFFSET = 0x17,
    FORM_EXPRLOC = 0x18,
    FORM_FLAG_PRESENT = 0x19,
    FORM_STRX = 0x1a,
    FORM_ADDRX = 0x1b,
    FORM_REF_SUP4 = 0x1c,
    FORM_STRP_SUP = 0x1d,
    FORM_DATA16 = 0x1e,
    FORM_LINE_STRP = 0x1f,
    FORM_REF_SIG8 = 0x20,
    FORM_IMPLICIT_CONST = 0x21,
    FORM_LOCLISTX = 0x22,
    FORM_RNGLISTX = 0x23,
    FORM_REF_SUP8 = 0x24,
    FORM_STRX1 = 0x25,
    FORM_STRX2 = 0x26,
    FORM_STRX3 = 0x27,
    FORM_STRX4 = 0x28,
    FORM_ADDRX1 = 0x29,
    FORM_ADDRX2 = 0x2a,
    FORM_ADDRX3 = 0x2b,
    FORM_ADDRX4 = 0x2c,
    // GNU's forms are renumbered, so that one small table covers all.
    FORM_REF_ALT = 0x2d,
    FORM_UNKNOWN,
};

enum dwarf_field {
    FIELD_SIBLING,
    FIELD_NAME,
    FIELD_LINKAGE_NAME,
    FIELD_ORIGIN, // The abstract origin, or the specification.
    FIELD_LOW_PC,
    FIELD_HIGH_PC,
    FIELD_RANGES,
    FIELD_CALL_FILE,
    FIELD_CALL_LINE,
    FIELD_LINES,
    FIELD_LANGUAGE,
    FIELD_FOLDER,
    FIELD_STR_OFFSETS_BASE,
    FIELD_ADDR_BASE,
    FIELD_RNGLISTS_BASE,
    FIELD_RANGES_BASE,
    FIELD_SPLIT_NAME,
    FIELD_SPLIT_ID,
    FIELD_UNUSED,
    FIELD_COUNT
};

enum dwarf_role {
    ROLE_OTHER,
    ROLE_UNIT,
    ROLE_FUNCTION,
    ROLE_INLINED,
    ROLE_AGGREGATE, // May hold functions.
    ROLE_CODELESS,  // Holds none.
};

// How a value is laid out: a size of 0 to 8 bytes, or one of these.
enum dwarf_layout {
    LAYOUT_LEB = 17,
    LAYOUT_BLOCK,
    LAYOUT_BLOCK1,
    LAYOUT_BLOCK2,
    LAYOUT_BLOCK4,
    LAYOUT_STRING,
    LAYOUT_INDIRECT,
    LAYOUT_UNKNOWN,
};

struct dwarf_step {
    uint32_t implicit_value;
    uint16_t skip; // Bytes before the value.
    uint8_t form, layout, field;
};

struct dwarf_abbrev {
    const struct dwarf_step *steps;
    uint32_t step_count, tail; // `tail` bytes follow the last step.
    uint32_t fields;           // Bit n: it has field n.
    uint8_t role;
    bool has_children;
};

struct dwarf_abbrevs {
    const struct dwarf_abbrev *items; // Code n is at index n - 1; `steps` is null for unused codes.
    size_t count;
    uint32_t sizes; // Of the unit that it was compiled for.
};

// A zeroed cache is empty.
struct dwarf_abbrev_cache {
    struct table by_key;
    VEC(struct dwarf_abbrevs) tables;
    VEC(struct dwarf_abbrev) abbrevs;
    VEC(struct dwarf_step) steps;
    size_t held_steps;
    struct arena arena;
};

// Valid until the cache is trimmed. A damaged table is cut short.
struct dwarf_abbrevs dwarf_abbrevs_of(struct dwarf_abbrev_cache *cache,
                                      const struct dwarf_unit *unit);

// Compiles one abbreviation alone. Valid until the cache is next used.
bool dwarf_find_abbrev(struct dwarf_abbrev_cache *cache, const struct dwarf_unit *unit,
                       uint64_t code, struct dwarf_abbrev *abbrev);

void dwarf_abbrev_cache_trim(struct dwarf_abbrev_cache *cache);
void dwarf_abbrev_cache_clear(struct dwarf_abbrev_cache *cache);

struct dwarf_value {
    uint64_t number; // For FORM_STRING, the offset of the text.
    uint8_t form;
};

struct dwarf_entry {
    uint32_t fields;
    struct dwarf_value values[FIELD_COUNT]; // Only those that it has are set.
};

static inline bool dwarf_has(const struct dwarf_entry *entry, enum dwarf_field field)
{
    return entry->fields >> field & 1;
}

static inline uint64_t dwarf_number(const struct dwarf_entry *entry, enum dwarf_field field)
{
    return dwarf_has(entry, field) ? entry->values[field].number : 0;
}

// `form` is as the file has it.
struct dwarf_value dwarf_read_value(struct cursor *in, const struct dwarf_unit *unit,
                                    uint64_t form);

// Most numbers take one byte.
static inline uint64_t dwarf_uleb(struct cursor *in)
{
    if (__builtin_expect(cursor_left(in) && in->bytes.data[in->offset] < 0x80, 1))
        return in->bytes.data[in->offset++];
    return cursor_uleb(in);
}

static inline uint64_t dwarf_uint(struct cursor *in, size_t size)
{
    if (__builtin_expect(cursor_left(in) < 8, 0))
        return cursor_uint(in, size);
    uint64_t word;
    memcpy(&word, in->bytes.data + in->offset, sizeof word);
    in->offset += size;
    return size < 8 ? word & ((UINT64_C(1) << size * 8) - 1) : word;
}

static inline __attribute__((always_inline)) uint64_t dwarf_read_layout(struct cursor *in,
                                                                        unsigned layout)
{
    if (layout <= 8)
        return dwarf_uint(in, layout);
    size_t start = in->offset;
    if (layout == LAYOUT_LEB)
        return dwarf_uleb(in);
    if (layout == LAYOUT_BLOCK)
        cursor_take(in, dwarf_uleb(in));
    else if (layout == LAYOUT_STRING)
        cursor_text(in);
    else if (layout >= LAYOUT_BLOCK1 && layout <= LAYOUT_BLOCK4)
        cursor_take(in, dwarf_uint(in, 1U << (layout - LAYOUT_BLOCK1)));
    else if (layout < LAYOUT_LEB)
        cursor_take(in, layout);
    else
        cursor_fail(in);
    return start;
}

// Reads what follows an entry's code.
static inline __attribute__((always_inline)) void
dwarf_read_entry(struct cursor *in, const struct dwarf_unit *unit,
                 const struct dwarf_abbrev *abbrev, struct dwarf_entry *entry)
{
    entry->fields = abbrev->fields;
    for (size_t i = 0; i < abbrev->step_count; i++) {
        struct dwarf_step step = abbrev->steps[i];
        cursor_take(in, step.skip);
        if (step.layout == LAYOUT_INDIRECT) {
            struct cursor copy = *in; // Lets the compiler keep `in` in registers.
            entry->values[step.field] = dwarf_read_value(&copy, unit, cursor_uleb(&copy));
            *in = copy;
        } else {
            uint64_t number = dwarf_read_layout(in, step.layout) + step.implicit_value;
            entry->values[step.field] = (struct dwarf_value){number, step.form};
        }
    }
    cursor_take(in, abbrev->tail);
}

// The unit's entries, with offsets as in DWARF_INFO.
static inline struct cursor dwarf_entries_at(const struct dwarf_unit *unit, uint64_t offset)
{
    return cursor_at(span_slice(unit->dwarf->sections[DWARF_INFO], 0, unit->end), offset);
}
