// One function, decoded, with what each stage of planning has learned about its instructions.
#pragma once

#include "arch/jump_tables.h"
#include "arch/plan.h"

// The hook that an instruction needs.
enum node_role {
    ROLE_NONE,
    // Exits.
    ROLE_RETURN,
    ROLE_POPPING_RETURN,
    ROLE_TAIL,       // `argument` is the function.
    ROLE_TAIL_OTHER, // `argument` is a site, here and for the next three.
    ROLE_INDIRECT_TAIL,
    ROLE_MAYBE_TAIL,
    // Watched sites.
    ROLE_SWITCH,
    ROLE_SYSCALL, // `argument` is the number.
    ROLE_MARK,
};

// Besides a count of bytes below the return address.
enum {
    HEIGHT_UNKNOWN = INT32_MIN,
    HEIGHT_VARIABLE, // In a frame whose size is not constant.
    HEIGHT_FOREIGN,  // On another stack.
};

// Where the target of an indirect jump came from.
enum jump_source {
    JUMP_POINTER,
    JUMP_KNOWN_TABLE,
    JUMP_SOME_TABLE, // An offset from memory, added to something.
    JUMP_COMPUTED,   // Other arithmetic on an address in code.
};

struct node {
    struct x86_instruction x;
    uint32_t destination;               // The node that it jumps to directly, or NO_INDEX.
    uint32_t first_source, next_source; // The list of the nodes that jump to one.
    uint32_t state;                     // From 1, for those that start a block.
    int32_t height;
    uint32_t defined;  // Registers that every path from the entry has set.
    uint32_t live;     // Registers that may be read from here on before they are set.
    uint32_t argument; // See the roles. For a direct call, the function or NO_INDEX.
    uint32_t step;
    uint8_t role, jump_source;
    uint8_t spare_bytes; // Of padding, after the last node of a part.
    bool ends_part : 1;
    bool is_pinned : 1;     // Control may arrive from where it cannot be redirected.
    bool is_side_entry : 1; // From outside the function, or as a landing pad.
    bool is_label : 1;      // Its address is in a table, or is taken.
    bool is_dispatched : 1; // A jump through a known table leads here.
    bool starts_block : 1;
    bool is_pending : 1;
    bool is_reached : 1;
    bool is_guessed : 1;          // It is reached only if some call returns that may not.
    bool is_doubtful : 1;         // It is reached only from a label, which may be data.
    bool had_frame : 1;           // Some path to it has moved the stack pointer.
    bool is_spare : 1;            // Padding that is never run.
    bool is_moved : 1;            // It runs only in the trampoline, so its bytes are free.
    bool stays : 1;               // A system call whose hooks are moved while it is not.
    bool is_read_by_unwinder : 1; // Only what could be an epilogue lies between a call and it.
    bool is_copied : 1;           // It is in the trampoline, moved or not.
};

struct body_part {
    uint32_t start, end;
    uint32_t first_node, node_count;
};

struct body {
    const struct survey *survey;
    const struct convention *convention;
    const struct survey_range *range;
    struct x86_decoder *decoder;
    VEC(struct node) nodes; // Part by part; the entry is first.
    VEC(struct body_part) parts;
    VEC(struct plan_site) sites;
    struct jump_tables tables;
    enum plan_reason reason;
    enum patch_mode highest_mode;
    bool has_side_entry;     // Landing pads aside.
    bool has_loose_dispatch; // Some label is reached by a jump that could not be told.
};

// Replaces the body with the function whose entry is in `range`.
void body_read(struct body *body, const struct survey_range *range);
void body_free(struct body *body);

// The node that starts at the address, or NO_INDEX.
uint32_t body_node_at(const struct body *body, uint32_t address);
bool body_contains(const struct body *body, uint32_t address);

// Lowers the function's highest mode. The first reason for the lowest mode is kept.
void body_limit(struct body *body, enum patch_mode mode, enum plan_reason reason);

// Gives the node a role whose argument is the site.
void body_add_site(struct body *body, struct node *node, enum node_role role, struct plan_site);

// The register or memory that an instruction takes its value from.
struct plan_site site_of_source(const struct body *body, const struct x86_instruction *instruction);

// A bit for each offset in the instruction where a word starts that the loader relocates.
uint32_t relocated_offsets(const struct body *body, const struct x86_instruction *instruction);

static inline bool height_is_known(int32_t height)
{
    return height > HEIGHT_FOREIGN;
}

// Whether control passes from the node to the one after it.
static inline bool node_falls_to_next(const struct node *node)
{
    return node->is_reached && x86_falls_through(&node->x) && !node->ends_part;
}
