#include "arch/x86_write.h"

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { MOD_PLAIN = 0x00, MOD_DISP8 = 0x40, MOD_DISP32 = 0x80, MOD_REGISTER = 0xc0 };
enum { RM_SIB = 4, RM_NO_BASE = 5, SIB_NO_INDEX = 4 };
enum { OPCODE_MOV = 0x8b, OPCODE_LEA = 0x8d, OPCODE_GROUP5 = 0xff, GROUP5_JMP = 4 };

static void write_byte(struct code_buffer *out, unsigned byte)
{
    buffer_uint(&out->bytes, byte, 1);
}

static bool is_extended(uint8_t reg)
{
    return reg >= X86_R8 && reg <= X86_R15;
}

static void write_opcode(struct code_buffer *out, unsigned opcode, uint8_t reg,
                         const struct x86_operand *operand)
{
    if (operand->segment_prefix)
        write_byte(out, operand->segment_prefix);
    unsigned rex = (opcode & X86_32_BIT || out->is_32_bit ? 0 : REX_W) |
                   (is_extended(reg) ? REX_R : 0) | (is_extended(operand->index) ? REX_X : 0) |
                   (is_extended(operand->base) ? REX_B : 0);
    if (rex)
        write_byte(out, REX | rex);
    write_byte(out, opcode);
}

static void write_address(struct code_buffer *out, uint8_t reg, const struct x86_operand *operand,
                          int32_t rsp_shift)
{
    unsigned reg_field = (reg & 7U) << 3;
    if (operand->base == X86_ABSOLUTE) {
        write_byte(out, MOD_PLAIN | reg_field | RM_NO_BASE);
        uint64_t origin = out->is_32_bit ? 0 : code_buffer_here(out) + 4;
        buffer_uint(&out->bytes, (uint64_t)operand->displacement - origin, 4);
        return;
    }
    int64_t displacement = operand->displacement + (operand->base == X86_RSP ? rsp_shift : 0);
    bool has_base = operand->base != X86_NO_REGISTER;
    bool has_index = operand->index != X86_NO_REGISTER && operand->scale;
    unsigned base = has_base ? operand->base & 7U : RM_NO_BASE;
    bool is_short = has_base && displacement == (int8_t)displacement;
    bool is_bare = has_base && !displacement && base != RM_NO_BASE;
    unsigned mod = !has_base || is_bare ? MOD_PLAIN : is_short ? MOD_DISP8 : MOD_DISP32;
    if (has_index || (!has_base && !out->is_32_bit) || base == RM_SIB) {
        unsigned scale = has_index ? (unsigned)__builtin_ctz(operand->scale) : 0;
        write_byte(out, mod | reg_field | RM_SIB);
        write_byte(out, scale << 6 | (has_index ? operand->index & 7U : SIB_NO_INDEX) << 3 | base);
    } else {
        write_byte(out, mod | reg_field | base);
    }
    buffer_uint(&out->bytes, (uint64_t)displacement, is_bare ? 0 : is_short ? 1 : 4);
}

static bool is_plain_register(const struct x86_operand *operand, int32_t rsp_shift)
{
    return !operand->is_memory && operand->base < X86_NO_REGISTER && !operand->displacement &&
           (operand->index == X86_NO_REGISTER || !operand->scale) &&
           (operand->base != X86_RSP || !rsp_shift);
}

void x86_write_instruction(struct code_buffer *out, unsigned opcode, uint8_t reg,
                           const struct x86_operand *operand, int32_t rsp_shift)
{
    write_opcode(out, opcode, reg, operand);
    if (is_plain_register(operand, rsp_shift))
        write_byte(out, MOD_REGISTER | (reg & 7U) << 3 | (operand->base & 7U));
    else
        write_address(out, reg, operand, rsp_shift);
}

void x86_write_load(struct code_buffer *out, uint8_t reg, const struct x86_operand *operand,
                    int32_t rsp_shift)
{
    bool is_move = operand->is_memory || is_plain_register(operand, rsp_shift);
    x86_write_instruction(out, is_move ? OPCODE_MOV : OPCODE_LEA, reg, operand, rsp_shift);
}

void x86_write_indirect_jump(struct code_buffer *out, const struct x86_operand *operand,
                             int32_t rsp_shift)
{
    x86_write_instruction(out, OPCODE_GROUP5, GROUP5_JMP, operand, rsp_shift);
}

void x86_write_jump(struct code_buffer *out, uint8_t condition, uint64_t target)
{
    if (condition == X86_ALWAYS) {
        write_byte(out, 0xe9);
    } else {
        write_byte(out, 0x0f);
        write_byte(out, 0x80U | condition);
    }
    buffer_uint(&out->bytes, target - (code_buffer_here(out) + 4), 4);
}
