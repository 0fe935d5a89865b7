#include "record/planning/stored_plan.h"

#include "base/cursor.h"

// A flag, and then each array as its count and its items, padded to this size.
enum { ALIGNMENT = sizeof(uint64_t) };

static void write_items(struct buffer *out, const void *items, size_t count, size_t item_size)
{
    buffer_uint(out, count, sizeof(uint64_t));
    buffer_bytes(out, items, count * item_size);
    buffer_uint(out, 0, align_up(out->count, ALIGNMENT) - out->count);
}

static const void *read_items(struct cursor *in, size_t *count, size_t item_size)
{
    *count = (uint32_t)cursor_u64(in);
    return cursor_take(in, align_up(*count * item_size, ALIGNMENT)).data;
}

#define write_array(out, array)                                                                    \
    write_items(out, (array).items, (array).count, sizeof *(array).items)
#define read_array(in, array)                                                                      \
    ((array).items = read_items(in, &(array).count, sizeof *(array).items))

void stored_plan_write(struct buffer *out, const struct made_plan *made,
                       const struct module_names *names)
{
    buffer_uint(out, made->uses_gs, sizeof(uint64_t));
    write_array(out, made->plan.functions);
    write_array(out, made->plan.steps);
    write_array(out, made->plan.sites);
    write_array(out, made->plan.doors);
    write_array(out, made->plan.links);
    write_array(out, names->functions);
    write_array(out, names->exports);
    write_array(out, names->imports);
    write_array(out, names->forwarders);
    write_array(out, names->strings);
}

bool stored_plan_read(struct stored_plan *stored, struct span bytes, const struct code_image *image)
{
    struct cursor in = cursor_at(bytes, 0);
    stored->plan.image = image;
    stored->uses_gs = cursor_u64(&in);
    read_array(&in, stored->plan.functions);
    read_array(&in, stored->plan.steps);
    read_array(&in, stored->plan.sites);
    read_array(&in, stored->plan.doors);
    read_array(&in, stored->plan.links);
    read_array(&in, stored->function_names);
    read_array(&in, stored->exports);
    read_array(&in, stored->imports);
    read_array(&in, stored->forwarders);
    read_array(&in, stored->strings);
    return !in.failed && stored->function_names.count == stored->plan.functions.count;
}
