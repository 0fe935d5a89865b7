#include "arch/jump_tables.h"

#include "base/cursor.h"
#include "base/sort.h"

enum { MAX_LABEL_BASES = 16, MAX_TABLE_BYTES = 1 << 20 };

struct reading {
    uint32_t address;
    uint32_t base; // What offsets count from.
    size_t entry_size;
    bool holds_pointers;
};

// With its end, where compilers send the cases that cannot happen.
static bool is_in_function(const struct survey *survey, const struct survey_range *part,
                           uint32_t address)
{
    for (; part; part = survey_next_part(survey, part))
        if (address >= part->code.start && address <= part->code.end)
            return address == part->code.end || address_set_has(survey->instructions, address);
    return false;
}

static uint32_t next_entry(const struct code_image *image, struct cursor *in,
                           const struct reading *reading)
{
    unsigned unused = 64 - 8 * (unsigned)reading->entry_size;
    uint64_t entry = cursor_uint(in, reading->entry_size);
    if (!reading->holds_pointers)
        entry = image->base + reading->base + (uint64_t)((int64_t)(entry << unused) >> unused);
    return in->failed ? 0 : code_image_address(image, entry);
}

// Whether its first entry leads into a function that takes its address.
static bool starts_table(const struct survey *survey, uint32_t address)
{
    struct cursor in = cursor_at(code_image_bytes(survey->image, address), 0);
    uint32_t target = next_entry(survey->image, &in, &(struct reading){address, address, 4, false});
    const struct survey_range *part = survey_range_at(survey, target);
    for (part = part ? &survey->ranges.items[part->parent] : nullptr; part;
         part = survey_next_part(survey, part))
        for (size_t i = 0; i < part->reference_count; i++)
            if (part->references[i] == address)
                return address_set_has(survey->instructions, target);
    return false;
}

static void read_table(struct jump_tables *tables, const struct survey *survey,
                       const struct survey_range *range, struct reading reading)
{
    struct span bytes = code_image_bytes(survey->image, reading.address);
    bytes.size = min_u64(bytes.size, MAX_TABLE_BYTES);
    struct cursor in = cursor_at(bytes, 0);
    struct jump_table table = {reading.address, (uint32_t)tables->targets.count, 0,
                               reading.holds_pointers};
    bool is_past_end = false, is_own = false;
    for (;;) {
        uint32_t here = reading.address + (uint32_t)in.offset;
        // Code may also refer to a place just before the array that follows a table. Pointers are
        // known without their table.
        if (in.offset && cursor_left(&in) && address_set_has(survey->referenced, here)) {
            is_past_end = true;
            if (reading.holds_pointers || !reading.base || starts_table(survey, here))
                break;
        }
        uint32_t target = next_entry(survey->image, &in, &reading);
        bool is_inside = is_in_function(survey, range, target);
        // A case may be in a cold part that was not recognised as this function's.
        bool is_outside = !is_past_end && !reading.holds_pointers &&
                          (reading.base == reading.address || !reading.base) &&
                          address_set_has(survey->instructions, target);
        if (!is_inside && !is_outside)
            break;
        if (!address_set_has(survey->instructions, target))
            continue;
        is_own |= is_inside;
        vec_push(&tables->targets, target);
        table.target_count += !is_past_end;
    }
    if (is_own)
        vec_push(&tables->tables, table);
}

static void read_tables_at(struct jump_tables *tables, const struct survey *survey,
                           const struct survey_range *range, uint32_t address)
{
    const size_t word_size = survey->image->convention->word_size;
    read_table(tables, survey, range, (struct reading){address, 0, word_size, true});
    read_table(tables, survey, range, (struct reading){address, address, 4, false});
    if (survey->image->convention->has_image_offsets)
        read_table(tables, survey, range, (struct reading){address, 0, 4, false});
    if (word_size > 4)
        read_table(tables, survey, range, (struct reading){address, address, word_size, false});
    // A computed goto can add the difference of two labels to one of them.
    for (size_t i = 0; i < min_u64(tables->bases.count, MAX_LABEL_BASES); i++)
        for (size_t size = 2; size <= word_size; size *= 2)
            read_table(tables, survey, range,
                       (struct reading){address, tables->bases.items[i], size, false});
}

static int compare_addresses(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void collect_addresses(struct jump_tables *tables, const struct survey *survey,
                              const struct survey_range *range)
{
    address_list *taken = &tables->taken;
    for (const struct survey_range *part = range; part; part = survey_next_part(survey, part))
        for (size_t i = 0; i < part->reference_count; i++)
            vec_push(taken, part->references[i]);
    vec_sort(taken, compare_addresses);
    size_t kept = 0;
    vec_each (address, taken) {
        if (kept && taken->items[kept - 1] == *address)
            continue;
        taken->items[kept++] = *address;
        const struct survey_range *holder = survey_range_at(survey, *address);
        if (holder && holder->parent == range->parent && *address != range->code.start &&
            !address_set_has(survey->data, *address))
            vec_push(&tables->bases, *address);
    }
    taken->count = kept;
}

void jump_tables_find(struct jump_tables *tables, const struct survey *survey,
                      const struct survey_range *range)
{
    tables->tables.count = tables->targets.count = tables->taken.count = tables->bases.count = 0;
    bool has_indirect_jump = false;
    for (const struct survey_range *part = range; part; part = survey_next_part(survey, part))
        has_indirect_jump |= part->has_indirect_jump;
    if (!has_indirect_jump)
        return;
    collect_addresses(tables, survey, range);
    vec_each (address, &tables->taken)
        read_tables_at(tables, survey, range, *address);
}

void jump_tables_free(struct jump_tables *tables)
{
    vec_free(&tables->tables);
    vec_free(&tables->targets);
    vec_free(&tables->taken);
    vec_free(&tables->bases);
}
