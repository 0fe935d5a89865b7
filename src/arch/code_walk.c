#include "arch/code_walk.h"

#include "arch/padding.h"
#include "base/cursor.h"
#include "base/sort.h"

// Far above what real code needs. It keeps damaged input from taking quadratic time.
enum { TRIES_PER_BYTE = 4 };
enum { MAX_CASES = 4096, MAX_CASE_DISTANCE = 1 << 17 };

static void add_gap(struct code_walk *walk, uint32_t start, uint32_t end)
{
    if (skip_padding(walk->survey->image, walk->decoder, start, end) == end)
        return;
    vec_push(&walk->gaps, (struct gap){start, end});
    walk->tries_left += TRIES_PER_BYTE * (int64_t)(end - start);
}

static void find_gaps(struct code_walk *walk)
{
    const struct survey *survey = walk->survey;
    size_t next = 0;
    vec_each (region, &survey->image->regions) {
        if (region->kind != REGION_CODE)
            continue;
        uint32_t at = region->address, end = at + (uint32_t)region->bytes.size;
        for (; next < survey->ranges.count && survey->range_starts.items[next] < end; next++) {
            add_gap(walk, at, survey->range_starts.items[next]);
            at = survey->ranges.items[next].code.end;
        }
        add_gap(walk, at, end);
    }
}

void code_walk_init(struct code_walk *walk, struct survey *survey)
{
    uint32_t size = survey->image->size;
    *walk = (struct code_walk){
        .survey = survey,
        .decoder = survey_decoder(survey, 0),
        .starts = address_set_new(size),
        .covered = address_set_new(size),
        .jump_targets = address_set_new(size),
        .loaded = address_set_new(size),
    };
    find_gaps(walk);
}

void code_walk_deinit(struct code_walk *walk)
{
    address_set_free(walk->starts);
    address_set_free(walk->covered);
    address_set_free(walk->jump_targets);
    address_set_free(walk->loaded);
    vec_free(&walk->gaps);
    vec_free(&walk->callees);
    vec_free(&walk->steps);
    vec_free(&walk->pending);
    vec_free(&walk->targets);
}

static bool gap_has(const struct gap *gap, uint32_t address)
{
    return address >= gap->start && address < gap->end;
}

const struct gap *code_walk_gap_at(const struct code_walk *walk, uint32_t address)
{
    size_t rank = vec_count_up_to_u32(&walk->gaps, address);
    return rank && gap_has(&walk->gaps.items[rank - 1], address) ? &walk->gaps.items[rank - 1]
                                                                 : nullptr;
}

void code_walk_decode(const struct code_walk *walk, const struct gap *gap, uint32_t address,
                      struct x86_instruction *out)
{
    struct span code = {code_image_bytes(walk->survey->image, address).data, gap->end - address};
    x86_decode(walk->decoder, code, address, out);
}

static void add_cases(struct code_walk *walk, const struct gap *gap,
                      const struct x86_instruction *jump)
{
    const struct code_image *image = walk->survey->image;
    struct cursor in = cursor_at(code_image_bytes(image, jump->target), 0);
    uint32_t table_end = UINT32_MAX; // A table in code ends where a case starts.
    for (int count = 0; count < MAX_CASES && jump->target + in.offset < table_end; count++) {
        uint32_t place = jump->target + (uint32_t)in.offset;
        uint32_t target = code_image_address(image, cursor_uint(&in, jump->scale));
        bool is_case = gap_has(gap, target) &&
                       target - jump->address + MAX_CASE_DISTANCE < 2 * MAX_CASE_DISTANCE;
        // Assembly may leave out the first entry, for an index that is never zero.
        if (count && (!is_case || address_set_has(walk->loaded, place)))
            return;
        if (is_case)
            vec_push(&walk->targets, target);
        if (is_case && target > place)
            table_end = (uint32_t)min_u64(table_end, target);
    }
}

// Delphi pushes a handler right before it links a frame into fs:[0], and the continuation of a
// `finally` right after it unlinks one.
static bool pushes_label(const struct code_walk *walk, const struct gap *gap,
                         const struct x86_instruction *x)
{
    enum { FS = 0x64, UNLINK_BYTES = 3 };
    const struct code_image *image = walk->survey->image;
    if (!image->convention->has_frame_handlers || x->operation != OP_PUSH ||
        x->traits & X86_HAS_MEMORY || x->target <= x->address ||
        !gap_has(gap, x->address - UNLINK_BYTES))
        return false;
    const uint8_t *bytes = code_image_bytes(image, x->address).data;
    return bytes[x->length] == FS ||
           memcmp(bytes - UNLINK_BYTES, "\x64\x89\x10", UNLINK_BYTES) == 0;
}

void code_walk_find_targets(struct code_walk *walk, const struct gap *gap,
                            const struct x86_instruction *x)
{
    walk->targets.count = 0;
    if (!x->target)
        return;
    if (x->flow == FLOW_INDIRECT_JUMP && x->index != X86_NO_REGISTER &&
        x->scale == walk->survey->image->convention->word_size)
        add_cases(walk, gap, x);
    else if (gap_has(gap, x->target) && (x86_is_direct_jump(x) || pushes_label(walk, gap, x)))
        vec_push(&walk->targets, x->target);
}

// A word that the loader relocates is one of the instruction's operands.
static bool fits_relocations(const struct survey *survey, const struct x86_instruction *x)
{
    uint32_t end = x86_end(x);
    for (uint32_t at = address_set_next(survey->relocated, x->address, end); at < end;
         at = address_set_next(survey->relocated, at + 1, end)) {
        struct cursor in = cursor_at(code_image_bytes(survey->image, at), 0);
        int32_t word = (int32_t)cursor_u32(&in);
        if (at + sizeof word > end || x->field_offset ||
            (word != x->displacement && word != x->immediate))
            return false;
    }
    return true;
}

static bool is_believable(const struct code_walk *walk, const struct x86_instruction *x,
                          bool is_sure)
{
    const struct survey *survey = walk->survey;
    uint32_t end = x86_end(x);
    if (x->flow == FLOW_INVALID || address_set_next(walk->covered, x->address, end) < end)
        return false;
    if (x86_is_direct_jump(x) || x->flow == FLOW_CALL) {
        const struct code_region *region = code_image_region(survey->image, x->target);
        if (!x->target || !region || region->kind == REGION_DATA)
            return false;
    }
    return fits_relocations(survey, x) &&
           (is_sure || !(x->traits & X86_IS_UNUSUAL || address_set_has(survey->data, x->address)));
}

static void add_step(struct code_walk *walk, const struct x86_instruction *x)
{
    vec_push(&walk->steps, *x);
    address_set_add(walk->starts, x->address);
    for (uint32_t at = x->address; at < x86_end(x); at++)
        address_set_add(walk->covered, at);
}

static void drop_steps(struct code_walk *walk, size_t kept)
{
    while (walk->steps.count > kept) {
        const struct x86_instruction *x = &walk->steps.items[--walk->steps.count];
        address_set_remove(walk->starts, x->address);
        for (uint32_t at = x->address; at < x86_end(x); at++)
            address_set_remove(walk->covered, at);
    }
}

// After a call that does not return come a trap, or padding and the next function.
static bool follows_last_call(const struct code_walk *walk, const struct x86_instruction *x,
                              const struct x86_instruction *call)
{
    enum { USUAL_ALIGNMENT = 16 };
    if (x->operation == OP_PADDING && x->traits & X86_IS_IMMOVABLE)
        return true;
    return address_set_has(walk->survey->referenced, x->address) &&
           (x->address != x86_end(call) || x->address % USUAL_ALIGNMENT == 0);
}

// Known code overlaps what an earlier walk took for code, so neither may be touched.
static void note_conflict(struct code_walk *walk, const struct x86_instruction *x)
{
    if (address_set_next(walk->covered, x->address, x86_end(x)) == x86_end(x))
        return;
    for (uint32_t at = x->address; at < x86_end(x); at++)
        address_set_add(walk->survey->fixed, at);
    address_set_add(walk->survey->side_entries, x->address);
    address_set_add(walk->survey->side_entries, x86_end(x));
}

// False when the straight line from `at` is not code. It may end at any call.
static bool walk_block(struct code_walk *walk, const struct gap *gap, uint32_t at, bool is_sure)
{
    size_t up_to_call = 0;
    bool is_after_call = false;
    for (struct x86_instruction x; at < gap->end; at = x86_end(&x)) {
        if (address_set_has(walk->starts, at))
            return true;
        code_walk_decode(walk, gap, at, &x);
        if (is_after_call && follows_last_call(walk, &x, &walk->steps.items[up_to_call - 1]))
            break;
        if (!is_believable(walk, &x, is_sure)) {
            if (is_sure)
                note_conflict(walk, &x);
            break;
        }
        add_step(walk, &x);
        if (!x86_falls_through(&x))
            return true;
        if (x.operation != OP_PADDING)
            is_after_call = x86_is_call(&x) || x.flow == FLOW_SYSCALL;
        if (is_after_call && x.operation != OP_PADDING)
            up_to_call = walk->steps.count;
    }
    if (at >= gap->end && is_sure)
        return true;
    if (up_to_call && (is_sure || is_after_call))
        drop_steps(walk, up_to_call);
    return is_after_call;
}

static bool walk_from(struct code_walk *walk, const struct gap *gap, uint32_t entry, bool is_sure)
{
    walk->steps.count = walk->pending.count = 0;
    vec_push(&walk->pending, entry);
    while (walk->pending.count) {
        size_t first = walk->steps.count;
        if (!walk_block(walk, gap, walk->pending.items[--walk->pending.count], is_sure) && !is_sure)
            return false;
        for (size_t i = first; i < walk->steps.count; i++) {
            code_walk_find_targets(walk, gap, &walk->steps.items[i]);
            vec_each (target, &walk->targets)
                vec_push(&walk->pending, *target);
            if (walk->steps.items[i].flow == FLOW_INDIRECT_JUMP)
                address_set_add(walk->loaded, walk->steps.items[i].target);
        }
    }
    return true;
}

void code_walk_sure(struct code_walk *walk, const struct gap *gap, uint32_t address)
{
    walk_from(walk, gap, address, true);
    code_walk_keep(walk);
}

bool code_walk_try(struct code_walk *walk, const struct gap *gap, uint32_t address)
{
    if (walk->tries_left <= 0)
        return false;
    bool is_code = walk_from(walk, gap, address, false);
    if (!is_code)
        code_walk_undo(walk);
    return is_code;
}

static bool loads_from_target(const struct code_image *image, const struct x86_instruction *x)
{
    return x->traits & X86_HAS_MEMORY && x->operation != OP_ADDRESS &&
           x->target != code_image_address(image, (uint32_t)x->immediate);
}

void code_walk_keep(struct code_walk *walk)
{
    vec_each (x, &walk->steps) {
        if (!x->target)
            continue;
        const struct gap *gap = code_walk_gap_at(walk, x->address);
        code_walk_find_targets(walk, gap, x);
        vec_each (target, &walk->targets)
            address_set_add(walk->jump_targets, *target);
        if (x->flow == FLOW_CALL || (x86_is_direct_jump(x) && !gap_has(gap, x->target))) {
            // `call next; pop` only finds its own address.
            if (x->flow != FLOW_CALL || x->target != x86_end(x) ||
                !address_set_has(walk->starts, x->target))
                vec_push(&walk->callees, x->target);
        } else if (loads_from_target(walk->survey->image, x)) {
            address_set_add(walk->loaded, x->target);
        } else if (!x86_is_direct_jump(x)) {
            address_set_add(walk->survey->referenced, x->target);
        }
    }
}

void code_walk_undo(struct code_walk *walk)
{
    walk->tries_left -= (int64_t)walk->steps.count;
    drop_steps(walk, 0);
}
