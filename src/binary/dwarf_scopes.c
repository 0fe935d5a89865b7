// Walks a unit's entries for its functions and the calls that were inlined into them.
#include "binary/dwarf_lines.h"
#include "binary/dwarf_unit.h"
#include "binary/dwarf_value.h"

#include <inttypes.h>

enum { MAX_ORIGIN_HOPS = 16 };

// Stands for a scope inside a function that has no code of its own here.
#define NO_CODE UINT32_MAX

struct dwarf_scratch {
    struct dwarf_abbrev_cache abbrev_cache;
    struct dwarf_files files;
    struct table names_by_origin; // Strings of the builder, plus 1.
    VEC(uint32_t) enclosing;      // The scope at each level of the tree above the present one.
};

struct walk {
    const struct dwarf_unit *unit;
    struct dwarf_abbrevs abbrevs;
    struct dwarf_scratch *scratch;
    struct line_builder *out;
    size_t most_ranges;
    bool damaged;
};

struct dwarf_scratch *dwarf_scratch_new(void)
{
    return memory_zeroed(1, sizeof(struct dwarf_scratch));
}

void dwarf_scratch_free(struct dwarf_scratch *scratch)
{
    if (!scratch)
        return;
    dwarf_abbrev_cache_clear(&scratch->abbrev_cache);
    dwarf_files_free(&scratch->files);
    table_free(&scratch->names_by_origin);
    vec_free(&scratch->enclosing);
    free(scratch);
}

static inline const struct dwarf_abbrev *abbrev_for(struct dwarf_abbrevs abbrevs, uint64_t code)
{
    return code - 1 < abbrevs.count && abbrevs.items[code - 1].steps ? &abbrevs.items[code - 1]
                                                                     : nullptr;
}

static bool read_entry_at(struct walk *walk, const struct dwarf_unit *unit, uint64_t offset,
                          struct dwarf_entry *entry)
{
    struct dwarf_abbrevs abbrevs =
        unit == walk->unit ? walk->abbrevs : dwarf_abbrevs_of(&walk->scratch->abbrev_cache, unit);
    struct cursor in = dwarf_entries_at(unit, offset);
    const struct dwarf_abbrev *abbrev = abbrev_for(abbrevs, dwarf_uleb(&in));
    if (abbrev)
        dwarf_read_entry(&in, unit, abbrev, entry);
    walk->damaged |= !abbrev || in.failed;
    return abbrev && !in.failed;
}

// The linkage name of the entry or of any that it stands for; else the first plain name.
static uint32_t resolve_name(struct walk *walk, const struct dwarf_entry *entry)
{
    const struct dwarf_unit *unit = walk->unit;
    struct dwarf_entry origin;
    struct span name = {};
    for (size_t hops = 0; hops < MAX_ORIGIN_HOPS; hops++, entry = &origin) {
        struct span info = unit->dwarf->sections[DWARF_INFO];
        if (dwarf_has(entry, FIELD_LINKAGE_NAME)) {
            name = dwarf_string(unit, entry->values[FIELD_LINKAGE_NAME], info);
            break;
        }
        if (!name.size && dwarf_has(entry, FIELD_NAME))
            name = dwarf_string(unit, entry->values[FIELD_NAME], info);
        uint64_t offset;
        if (!dwarf_has(entry, FIELD_ORIGIN) ||
            !(unit = dwarf_reference(unit, entry->values[FIELD_ORIGIN], &offset)) ||
            !read_entry_at(walk, unit, offset, &origin))
            break;
    }
    return line_builder_add_string(walk->out, name);
}

static uint32_t name_of(struct walk *walk, const struct dwarf_entry *entry)
{
    if (!dwarf_has(entry, FIELD_ORIGIN) || dwarf_has(entry, FIELD_NAME) ||
        dwarf_has(entry, FIELD_LINKAGE_NAME))
        return resolve_name(walk, entry);
    struct dwarf_value origin = entry->values[FIELD_ORIGIN];
    uint32_t *known = table_slot(&walk->scratch->names_by_origin, origin.number << 8 | origin.form);
    if (!*known)
        *known = resolve_name(walk, entry) + 1;
    return *known - 1;
}

// `parent` is 0 for a function. An inlined call may have no code but that of its own inlined calls.
static uint32_t add_scope(struct walk *walk, const struct dwarf_entry *entry, uint32_t parent)
{
    struct line_builder *out = walk->out;
    size_t known_ranges = out->ranges.count;
    if (known_ranges > walk->most_ranges ||
        !dwarf_add_ranges(walk->unit, entry, out->scopes.count + 1, &out->ranges))
        walk->damaged = true;
    if (!parent && out->ranges.count == known_ranges)
        return NO_CODE;
    struct line_scope scope = {.parent = parent, .name = name_of(walk, entry)};
    if (parent && dwarf_has(entry, FIELD_CALL_FILE))
        scope.file =
            dwarf_file_string(&walk->scratch->files, entry->values[FIELD_CALL_FILE].number, out);
    scope.line = (uint32_t)dwarf_number(entry, FIELD_CALL_LINE);
    return line_builder_add_scope(out, scope);
}

// Most of a unit is types. In C and C++, only a type inside a function can hold a function's code.
static inline bool is_worth_entering(const struct walk *walk, enum dwarf_role role, uint32_t scope)
{
    return role != ROLE_CODELESS && (role != ROLE_AGGREGATE || scope || !walk->unit->is_c_or_cpp);
}

static void walk_entries(struct walk *walk)
{
    const struct dwarf_unit *unit = walk->unit;
    const struct dwarf_abbrevs abbrevs = walk->abbrevs;
    struct dwarf_scratch *scratch = walk->scratch;
    struct cursor in = dwarf_entries_at(unit, unit->first_entry);
    uint32_t scope = 0;
    scratch->enclosing.count = 0;
    while (cursor_left(&in)) {
        uint64_t code = dwarf_uleb(&in);
        if (!code) {
            scope =
                scratch->enclosing.count ? scratch->enclosing.items[--scratch->enclosing.count] : 0;
            continue;
        }
        const struct dwarf_abbrev *abbrev = abbrev_for(abbrevs, code);
        if (!abbrev) {
            cursor_fail(&in);
            break;
        }
        struct dwarf_entry entry;
        dwarf_read_entry(&in, unit, abbrev, &entry);
        uint32_t inner = scope;
        if (abbrev->role == ROLE_FUNCTION) {
            bool has_code = dwarf_has(&entry, FIELD_LOW_PC) || dwarf_has(&entry, FIELD_RANGES);
            inner = has_code ? add_scope(walk, &entry, 0) : NO_CODE;
        } else if (abbrev->role == ROLE_INLINED && scope && scope != NO_CODE) {
            inner = add_scope(walk, &entry, scope);
        }
        if (!abbrev->has_children)
            continue;
        uint64_t sibling = unit->offset + dwarf_number(&entry, FIELD_SIBLING);
        if (sibling > in.offset && !is_worth_entering(walk, abbrev->role, scope) &&
            entry.values[FIELD_SIBLING].form != FORM_REF_ADDR) {
            cursor_take(&in, sibling - in.offset);
        } else {
            vec_push(&scratch->enclosing, scope);
            scope = inner;
        }
    }
    walk->damaged |= in.failed;
}

static bool read_scopes(const struct dwarf_unit *unit, struct dwarf_scratch *scratch,
                        struct line_builder *out)
{
    const struct span *sections = unit->dwarf->sections;
    dwarf_abbrev_cache_trim(&scratch->abbrev_cache);
    table_clear(&scratch->names_by_origin);
    struct walk walk = {
        .unit = unit,
        .abbrevs = dwarf_abbrevs_of(&scratch->abbrev_cache, unit),
        .scratch = scratch,
        .out = out,
        // Entries may share lists, so a small damaged file could otherwise ask for any number.
        .most_ranges = (sections[DWARF_RANGES].size + sections[DWARF_RNGLISTS].size) * 4 +
                       (unit->end - unit->offset),
    };
    walk_entries(&walk);
    return !walk.damaged;
}

static bool read_split_scopes(const struct dwarf_unit *skeleton, const struct dwarf *file,
                              struct dwarf_scratch *scratch, struct line_builder *out)
{
    struct dwarf_split split;
    bool intact = dwarf_split_init(&split, file, skeleton) && read_scopes(split.unit, scratch, out);
    dwarf_abbrev_cache_clear(&scratch->abbrev_cache); // The next file may be mapped in its place.
    dwarf_deinit(&split.dwarf);
    return intact;
}

bool dwarf_read_unit(const struct dwarf_unit *unit, const struct dwarf *split,
                     struct dwarf_scratch *scratch, struct line_builder *out, struct error *err)
{
    bool has_lines = dwarf_read_lines(unit, &scratch->files, out);
    if (!(split ? read_split_scopes(unit, split, scratch, out) : read_scopes(unit, scratch, out)))
        return error_set(err, "the DWARF unit at 0x%" PRIx64 " cannot be read", unit->offset);
    return has_lines ||
           error_set(err, "the line table at 0x%" PRIx64 " cannot be read", unit->line_offset);
}
