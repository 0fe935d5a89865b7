#include "arch/inline_tables.h"

#include "base/cursor.h"

enum { ENTRY_BYTES = 4 };

void inline_tables_reset(struct inline_tables *tables)
{
    tables->starts.count = tables->targets.count = tables->next_start = 0;
}

void inline_tables_free(struct inline_tables *tables)
{
    vec_free(&tables->starts);
    vec_free(&tables->targets);
}

// An entry is a pointer, or an offset from the image's base or from the table. Gives the reading
// that leads into the range, or zero.
static uint32_t entry_target(const struct code_image *image, const struct code_range *range,
                             uint32_t table, uint32_t place)
{
    struct cursor in = cursor_at(code_image_bytes(image, place), 0);
    uint32_t entry = cursor_u32(&in);
    const uint32_t readings[] = {code_image_address(image, entry), entry, table + entry};
    for (size_t i = 0; i < COUNT_OF(readings) && entry; i++)
        if (readings[i] >= range->start && readings[i] < range->end)
            return readings[i];
    return 0;
}

void inline_tables_note(struct inline_tables *tables, struct survey *survey,
                        const struct code_range *range, const struct x86_instruction *x)
{
    bool is_ahead = x->target >= x86_end(x) && x->target < range->end;
    if (x86_is_direct_jump(x) || x->flow == FLOW_CALL) {
        if (is_ahead)
            vec_push(&tables->targets, x->target);
        return;
    }
    bool is_indexed = x->traits & X86_HAS_MEMORY && x->operation != OP_ADDRESS &&
                      (x->index != X86_NO_REGISTER || x->base < X86_REGISTER_COUNT) &&
                      x->target != code_image_address(survey->image, (uint32_t)x->immediate);
    if (!is_indexed && !(is_ahead && entry_target(survey->image, range, x->target, x->target)))
        return;
    if (is_ahead) {
        vec_push(&tables->starts, x->target);
        if (!tables->next_start || x->target < tables->next_start)
            tables->next_start = x->target;
    } else if (!survey_range_at(survey, x->target)) {
        address_set_add(survey->data, x->target);
    }
}

static bool is_table(const struct inline_tables *tables, uint32_t address)
{
    vec_each (start, &tables->starts)
        if (*start == address)
            return true;
    return false;
}

static uint32_t find_data_end(const struct inline_tables *tables, const struct survey *survey,
                              const struct code_range *range, uint32_t at)
{
    const struct code_image *image = survey->image;
    uint32_t end = at;
    do
        end = address_set_next(survey->in_data, end + 1, range->end);
    while (end < range->end && is_table(tables, end));
    vec_each (target, &tables->targets)
        if (*target > at && *target < end)
            end = *target;
    vec_each (start, &tables->starts) {
        for (uint32_t place = *start; place + ENTRY_BYTES <= end; place += ENTRY_BYTES) {
            uint32_t target = entry_target(image, range, *start, place);
            if (!target)
                break;
            if (target > place && target < end)
                end = target;
        }
    }
    return end;
}

void inline_tables_mark(struct inline_tables *tables, struct survey *survey,
                        const struct code_range *range, uint32_t at)
{
    uint32_t end = find_data_end(tables, survey, range, at);
    for (uint32_t address = at; address < end; address++)
        address_set_add(survey->data, address);
    size_t kept = 0;
    tables->next_start = 0;
    vec_each (start, &tables->starts) {
        if (*start < end)
            continue;
        if (!tables->next_start || *start < tables->next_start)
            tables->next_start = *start;
        tables->starts.items[kept++] = *start;
    }
    tables->starts.count = kept;
}
