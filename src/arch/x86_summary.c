#include "arch/x86_summary.h"

enum { PREFIX_FS = 0x64, PREFIX_GS = 0x65 };

static uint8_t general_register(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return is_general ? (uint8_t)(whole - ZYDIS_REGISTER_RAX) : X86_NO_REGISTER;
}

static uint32_t register_bit(ZydisRegister reg)
{
    uint8_t number = general_register(reg);
    return number == X86_NO_REGISTER ? 0 : X86_BIT(number);
}

static uint8_t operand_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? general_register(operand->reg.value)
                                                        : X86_NO_REGISTER;
}

static uint32_t flag_bits(ZydisAccessedFlagsMask flags)
{
    const ZydisAccessedFlagsMask others =
        ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;
    return (flags & ZYDIS_CPUFLAG_CF ? X86_CARRY : 0) | (flags & others ? X86_OTHER_FLAGS : 0);
}

static void summarize_memory(const ZydisDecodedOperand *operand, struct x86_instruction *out)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    out->reads |= register_bit(memory->base) | register_bit(memory->index);
    if (memory->segment == ZYDIS_REGISTER_GS)
        out->traits |= X86_USES_GS;
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return;
    out->traits |= X86_HAS_MEMORY;
    if (memory->base == ZYDIS_REGISTER_EIP)
        out->flow = FLOW_INVALID;
    out->base = memory->base == ZYDIS_REGISTER_RIP ? X86_ABSOLUTE : general_register(memory->base);
    out->index = general_register(memory->index);
    out->scale = memory->scale;
    out->segment_prefix = memory->segment == ZYDIS_REGISTER_FS   ? PREFIX_FS
                          : memory->segment == ZYDIS_REGISTER_GS ? PREFIX_GS
                                                                 : 0;
}

// gcc aligns the stack to 256 or 65536 bytes in this way.
static bool clears_low_bits(const ZydisDecodedInstruction *decoded,
                            const ZydisDecodedOperand *operands)
{
    if (decoded->operand_width > 16)
        return false;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_XOR)
        return operand_register(&operands[0]) == operand_register(&operands[1]);
    return decoded->mnemonic == ZYDIS_MNEMONIC_MOV &&
           operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static void summarize_operands(const ZydisDecodedInstruction *decoded,
                               const ZydisDecodedOperand *operands, struct x86_instruction *out)
{
    for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded->operand_count;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            summarize_memory(operand, out);
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        uint32_t bit = register_bit(operand->reg.value);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            out->reads |= bit;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            out->writes |= bit;
        if (operand->actions & ZYDIS_OPERAND_ACTION_WRITE && operand->size >= 32)
            out->defines |= bit;
        if (bit == X86_BIT(X86_RSP) && out->writes & bit && operand->size < decoded->stack_width &&
            !clears_low_bits(decoded, operands))
            out->flow = FLOW_INVALID;
    }
    const ZydisAccessedFlags *flags = decoded->cpu_flags;
    if (flags) {
        out->reads |= flag_bits(flags->tested);
        out->defines |= flag_bits(flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    }
}

static enum x86_flow flow_of_transfer(const ZydisDecodedInstruction *decoded)
{
    bool is_direct = decoded->raw.imm[0].is_relative;
    if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return FLOW_INVALID;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_XABORT:
    case ZYDIS_MNEMONIC_XEND:
        return FLOW_NEXT;
    default: {
        unsigned row = decoded->opcode & 0xf0U;
        bool is_jcc = row == (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x70 : 0x80);
        return !is_direct ? FLOW_INVALID : is_jcc ? FLOW_BRANCH : FLOW_FIXED_BRANCH;
    }
    }
}

static enum x86_flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_SYSCALL:
        return FLOW_SYSCALL;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return FLOW_TRAP;
    default:
        break;
    }
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_UNCOND_BR:
        return flow_of_transfer(decoded);
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_SYSRET:
        return FLOW_INVALID;
    default:
        return decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ? FLOW_INVALID : FLOW_NEXT;
    }
}

static unsigned traits_of(const ZydisDecodedInstruction *decoded)
{
    const ZydisInstructionAttributes repeats =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK)
        return X86_IS_LOCKED;
    if (decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT)
        return X86_IS_SLOW | X86_IS_IMMOVABLE;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_WRGSBASE)
        return X86_USES_GS;
    bool waits = decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE ||
                 decoded->mnemonic == ZYDIS_MNEMONIC_CPUID ||
                 decoded->meta.category == ZYDIS_CATEGORY_WAITPKG;
    return waits || decoded->attributes & repeats ? X86_IS_SLOW : 0;
}

static bool is_unusual(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands)
{
    static const ZydisMnemonic mnemonics[] = {
        ZYDIS_MNEMONIC_ARPL, ZYDIS_MNEMONIC_BOUND, ZYDIS_MNEMONIC_CLI,  ZYDIS_MNEMONIC_STI,
        ZYDIS_MNEMONIC_INT1, ZYDIS_MNEMONIC_INTO,  ZYDIS_MNEMONIC_SALC, ZYDIS_MNEMONIC_XLAT,
        ZYDIS_MNEMONIC_LES,  ZYDIS_MNEMONIC_LDS,   ZYDIS_MNEMONIC_SLDT, ZYDIS_MNEMONIC_STR,
    };
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++)
        if (decoded->mnemonic == mnemonics[i])
            return true;
    bool adds_byte_to_memory = decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
                               !decoded->opcode && operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    bool moves_segment = decoded->operand_count &&
                         operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                         ZydisRegisterGetClass(operands[0].reg.value) == ZYDIS_REGCLASS_SEGMENT;
    return adds_byte_to_memory || moves_segment || decoded->address_width == 16 ||
           decoded->meta.category == ZYDIS_CATEGORY_DECIMAL;
}

static enum x86_operation move_operation(const ZydisDecodedOperand *operands, bool is_word,
                                         const struct x86_instruction *out)
{
    if (operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        return is_word && out->source != X86_NO_REGISTER ? OP_STORE : OP_OTHER;
    if (!out->defines)
        return OP_OTHER;
    if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return OP_CONSTANT;
    if (out->source == X86_NO_REGISTER && !(out->traits & X86_HAS_MEMORY))
        return OP_OTHER;
    return is_word ? OP_MOVE : OP_NARROW_MOVE;
}

static enum x86_operation operation_of(const ZydisDecodedInstruction *decoded,
                                       const ZydisDecodedOperand *operands,
                                       const struct x86_instruction *out)
{
    bool is_word = decoded->operand_width == decoded->stack_width;
    bool sets_word = is_word && out->destination != X86_NO_REGISTER;
    bool clears = out->destination == out->source && out->defines & ~(uint32_t)X86_FLAGS;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        return OP_PADDING;
    case ZYDIS_MNEMONIC_MOV:
        return move_operation(operands, is_word, out);
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_CDQE:
        return out->defines ? OP_NARROW_MOVE : OP_OTHER;
    case ZYDIS_MNEMONIC_XOR:
        return clears ? OP_CONSTANT : OP_OTHER;
    case ZYDIS_MNEMONIC_SUB:
        return clears ? OP_CONSTANT : sets_word ? OP_SUBTRACT : OP_OTHER;
    case ZYDIS_MNEMONIC_ADD:
        return sets_word ? OP_ADD : OP_OTHER;
    case ZYDIS_MNEMONIC_AND:
        return sets_word ? OP_ALIGN : OP_OTHER;
    case ZYDIS_MNEMONIC_LEA:
        return sets_word && decoded->address_width == decoded->stack_width ? OP_ADDRESS : OP_OTHER;
    case ZYDIS_MNEMONIC_XCHG:
        return is_word ? OP_EXCHANGE : OP_OTHER;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFQ:
    case ZYDIS_MNEMONIC_PUSHFD:
        return is_word ? OP_PUSH : OP_OTHER;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_POPFD:
        return is_word ? OP_POP : OP_OTHER;
    case ZYDIS_MNEMONIC_LEAVE:
        return OP_LEAVE;
    default:
        return sets_word && decoded->meta.category == ZYDIS_CATEGORY_CMOV ? OP_SELECT : OP_OTHER;
    }
}

// Gives each operation's operands the same places, and drops reads that do not use the value.
static void normalize(const ZydisDecodedInstruction *decoded, struct x86_instruction *out)
{
    // pushf and popf have the stack pointer as a hidden operand, but do not save or load it.
    if ((out->operation == OP_PUSH || out->operation == OP_POP) && !decoded->operand_count_visible)
        out->destination = out->source = X86_NO_REGISTER;
    bool first_is_source = out->operation == OP_PUSH || out->flow == FLOW_INDIRECT_CALL ||
                           out->flow == FLOW_INDIRECT_JUMP ||
                           (out->operation == OP_EXCHANGE && out->destination == X86_NO_REGISTER);
    if (first_is_source || (out->operation == OP_EXCHANGE && out->source == X86_RSP)) {
        uint8_t first = out->destination;
        out->destination = out->source;
        out->source = first;
    }
    if (out->operation == OP_CONSTANT)
        out->reads = 0;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_SBB && out->destination == out->source)
        out->reads = X86_CARRY;
    if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP)
        out->reads &= ~(uint32_t)X86_FLAGS;
    if (out->operation == OP_PADDING)
        out->reads = out->writes = out->defines = 0;
    if (out->flow == FLOW_SYSCALL) {
        out->reads = X86_BIT(X86_RAX);
        out->writes |= X86_BIT(X86_RAX);
        out->defines = out->writes;
    }
}

void x86_summarize(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                   struct x86_instruction *out)
{
    *out = (struct x86_instruction){
        .length = decoded->length,
        .flow = (uint8_t)flow_of(decoded),
        .traits =
            (uint8_t)(traits_of(decoded) | (is_unusual(decoded, operands) ? X86_IS_UNUSUAL : 0)),
        .destination = decoded->operand_count ? operand_register(&operands[0]) : X86_NO_REGISTER,
        .source = decoded->operand_count > 1 ? operand_register(&operands[1]) : X86_NO_REGISTER,
        .base = X86_NO_REGISTER,
        .index = X86_NO_REGISTER,
    };
    summarize_operands(decoded, operands, out);
    out->operation = (uint8_t)operation_of(decoded, operands, out);
    out->condition = out->flow == FLOW_BRANCH ? decoded->opcode & 15 : X86_ALWAYS;
    if (out->flow == FLOW_FIXED_BRANCH || out->flow >= FLOW_TRAP)
        out->traits |= X86_IS_IMMOVABLE;
    if (decoded->raw.imm[0].is_relative)
        out->field_offset = decoded->raw.imm[0].offset;
    else if (out->base == X86_ABSOLUTE)
        out->field_offset = decoded->raw.disp.offset;
    normalize(decoded, out);
}
