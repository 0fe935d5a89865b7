// Instructions, reduced to what planning needs.
#pragma once

#include "arch/code_image.h"

enum x86_flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_SYSCALL,
    FLOW_BRANCH,       // Conditional.
    FLOW_FIXED_BRANCH, // One that cannot be rewritten: loop, jrcxz, xbegin.
    // Control does not fall out of these.
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,
    FLOW_TRAP,
    FLOW_INVALID, // No instruction, or one that no program would run.
};

// What it does to a register that may hold a stack address, a code address or a constant.
// `destination` and `source` are X86_NO_REGISTER where the operand is memory or `immediate`.
enum x86_operation {
    OP_OTHER,
    OP_PADDING, // A no-op or int3.
    OP_MARK,
    OP_DATA, // Not set by decoding.
    OP_MOVE,
    OP_NARROW_MOVE, // From fewer bits than a word.
    OP_STORE,
    OP_CONSTANT,
    OP_ADDRESS, // lea
    OP_ADD,
    OP_SUBTRACT,
    OP_ALIGN,
    OP_SELECT,
    OP_EXCHANGE,
    OP_PUSH,
    OP_POP,
    OP_LEAVE,
};

enum x86_trait {
    X86_HAS_MEMORY = 1 << 0,
    X86_IS_SLOW = 1 << 1, // Repeats, waits or traps.
    X86_IS_LOCKED = 1 << 2,
    X86_USES_GS = 1 << 3,
    X86_IS_IMMOVABLE = 1 << 4,
    X86_NEVER_RETURNS = 1 << 5, // Of a call. Not set by decoding.
    X86_IS_UNUSUAL = 1 << 6,    // It is far more often a misreading of data than real.
};

struct x86_instruction {
    uint32_t address;
    uint32_t target; // Of a direct branch or call; else the address that an operand names.
    int32_t displacement, immediate;
    uint32_t reads, writes;
    uint32_t defines; // Those of `writes` whose old value is wholly gone.
    uint8_t length, flow, operation, traits;
    uint8_t destination, source;
    uint8_t base, index, scale, segment_prefix; // `base` is X86_ABSOLUTE when relative to rip.
    uint8_t condition;
    uint8_t field_offset; // Where the distance to `target` is; zero when it has none.
};

static inline bool x86_falls_through(const struct x86_instruction *instruction)
{
    return instruction->flow < FLOW_JUMP && !(instruction->traits & X86_NEVER_RETURNS);
}

static inline bool x86_is_call(const struct x86_instruction *instruction)
{
    return instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;
}

static inline bool x86_is_direct_jump(const struct x86_instruction *instruction)
{
    return instruction->flow >= FLOW_BRANCH && instruction->flow <= FLOW_JUMP;
}

static inline uint32_t x86_end(const struct x86_instruction *instruction)
{
    return instruction->address + instruction->length;
}

// Whether its memory operand is the one word at `target`.
static inline bool x86_names_slot(const struct x86_instruction *instruction)
{
    return instruction->target && instruction->traits & X86_HAS_MEMORY &&
           instruction->base >= X86_REGISTER_COUNT && instruction->index == X86_NO_REGISTER;
}

static inline bool x86_has_long_distance(const struct x86_instruction *instruction)
{
    return instruction->length - instruction->field_offset == 4;
}

static inline bool x86_releases_stack(const struct x86_instruction *x)
{
    return x->operation == OP_POP || x->operation == OP_LEAVE ||
           (x->destination == X86_RSP && x->operation != OP_SUBTRACT &&
            x->writes & X86_BIT(X86_RSP));
}

// For one thread.
struct x86_decoder;
struct x86_decoder *x86_decoder_new(const struct code_image *image);
void x86_decoder_free(struct x86_decoder *decoder);

// `code` is not empty. What cannot be decoded gives one byte of FLOW_INVALID.
void x86_decode(struct x86_decoder *decoder, struct span code, uint32_t address,
                struct x86_instruction *out);

// The same for reading straight through code, where zeros after a jump or a return are padding.
// `out` holds the instruction before, or for the first one an empty one at its address.
void x86_decode_next(struct x86_decoder *decoder, struct span code, struct x86_instruction *out);
