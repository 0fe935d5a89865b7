// The first look at a module: where its functions are, and where control can arrive from outside
// each of them. Planning one function then needs no other function's code.
#pragma once

#include "arch/address_set.h"
#include "arch/x86_decode.h"

// Runs jobs on several threads. Jobs with the same `worker` never overlap.
typedef void plan_job(void *context, size_t index, size_t worker);
struct plan_workers {
    size_t count;
    void (*run)(size_t job_count, plan_job *job, void *context);
};

// A direct jump out of a range.
struct survey_jump {
    uint32_t target;
    bool is_conditional;
};

struct survey_range {
    struct code_range code;
    uint32_t padding_end; // Bytes from the end to here are never run or read.
    uint32_t parent;      // The range that holds its function's entry; often itself.
    uint32_t next_part;   // Of the same function, or NO_INDEX.
    uint32_t function;
    const struct survey_jump *jumps;
    const uint32_t *references; // Addresses that it takes, other than to load from them.
    uint32_t jump_count, reference_count;
    bool has_call, has_indirect_jump;
    bool may_return; // For the range with the entry, this covers the other parts too.
};

struct survey {
    const struct code_image *image;
    const struct plan_workers *workers;
    struct survey_worker *scratch;
    VEC(struct survey_range) ranges; // Sorted and disjoint.
    address_list range_starts;       // The same, packed for searching.
    VEC(uint32_t) functions;         // The range that holds each one's entry, in rising order.
    struct address_set instructions; // Where one starts, reading each range from its start.
    struct address_set called;
    struct address_set jumped_to;    // From another range.
    struct address_set referenced;   // By an operand or by data.
    struct address_set in_data;      // By data.
    struct address_set side_entries; // Called, or jumped to from another function.
    struct address_set labels;       // Targets of jump tables.
    struct address_set landing_pads, fixed, relocated, import_slots;
    // Jumps through an import slot, and the forwarders of an incremental link. They have no range.
    struct address_set stubs;
    struct address_set data; // Bytes of code that are known to be tables.
    bool uses_gs, has_forwarders;
};

void survey_init(struct survey *survey, const struct code_image *image,
                 const struct plan_workers *workers);
void survey_deinit(struct survey *survey);

struct x86_decoder *survey_decoder(const struct survey *survey, size_t worker);

// Null when the address is in no range.
struct survey_range *survey_range_at(const struct survey *survey, uint32_t address);

// Null when no function's entry is at the address.
const struct survey_range *survey_entry_at(const struct survey *survey, uint32_t address);

// The module's own code, as opposed to data and the stubs of imports.
static inline bool survey_is_code(const struct survey *survey, uint32_t address)
{
    return code_image_is_code(survey->image, address) && !address_set_has(survey->stubs, address);
}

// Reads on like x86_decode_next, and gives a run of known data as one invalid instruction.
static inline void survey_decode_next(const struct survey *survey, struct x86_decoder *decoder,
                                      struct span code, struct x86_instruction *out)
{
    uint32_t address = x86_end(out);
    size_t size = 0;
    if (survey->image->convention->has_tables_in_code)
        while (size < min_u64(code.size, UINT8_MAX) &&
               address_set_has(survey->data, address + (uint32_t)size))
            size++;
    if (size)
        *out = (struct x86_instruction){.address = address,
                                        .length = (uint8_t)size,
                                        .flow = FLOW_INVALID,
                                        .operation = OP_DATA,
                                        .traits = X86_IS_IMMOVABLE};
    else
        x86_decode_next(decoder, code, out);
}

static inline const struct survey_range *survey_next_part(const struct survey *survey,
                                                          const struct survey_range *part)
{
    return part->next_part == NO_INDEX ? nullptr : &survey->ranges.items[part->next_part];
}
