// Encodes the few instructions that trampolines are made of.
#pragma once

#include "arch/hook.h"

enum { X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI };
enum { X86_R8 = 8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15 };

enum { X86_FS = 0x64, X86_GS }; // Prefixes.

enum { X86_ALWAYS = 16 }; // In place of a jump's condition code.

// Where the next byte will be in the process.
static inline uint64_t code_buffer_here(const struct code_buffer *out)
{
    return out->address + out->bytes.count;
}

enum { X86_32_BIT = 0x100 }; // Added to an opcode, which otherwise works on 64 bits.

// An instruction with a one-byte opcode, and a register (or an extension of the opcode) and an
// operand in its ModRM byte. The caller appends any immediate value.
void x86_write_instruction(struct code_buffer *out, unsigned opcode, uint8_t reg,
                           const struct x86_operand *operand, int32_t rsp_shift);

// Loads the operand's value into `reg`, and keeps the flags. The stack pointer is now `rsp_shift`
// bytes lower than the operand assumes.
void x86_write_load(struct code_buffer *out, uint8_t reg, const struct x86_operand *operand,
                    int32_t rsp_shift);

// Jumps to the operand's value.
void x86_write_indirect_jump(struct code_buffer *out, const struct x86_operand *operand,
                             int32_t rsp_shift);

// A jump with a 32-bit distance.
void x86_write_jump(struct code_buffer *out, uint8_t condition, uint64_t target);
