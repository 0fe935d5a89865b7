// The ways into the runtime, from the loader and from hooks, and the way out to ntdll.
#include "runtime/windows/offsets.h"

#ifdef __x86_64__
#define WORD 8
#define R(name) %r##name
#define TEB %gs
#define SAVED rcx, rdx, rsi, rdi, r8, r9, r10, r11
#define POPPED(arguments) 0
#else
#define WORD 4
#define R(name) %e##name
#define TEB %fs
#define SAVED ecx, edx
#define POPPED(arguments) (4 * (arguments))
#endif

// The runtime has no unwind data. So if the stack is about to overflow, it must do so at the first
// instruction, where the unwinder needs none.
#define STACK_NEEDED 4000

#define VECTOR_BYTES 2688 // What xsave takes for these: x87, SSE, AVX and AVX-512.
#define VECTOR_PARTS 0xe7
#define XSAVE_HEADER 512

    .section .header, "a"
runtime_code_start: // struct live_windows_header
    .long stub_start - runtime_code_start
    .long stub_hook - runtime_code_start
    .long stub_hook - runtime_code_start
    .long boot - runtime_code_start
    .long runtime_data_end - runtime_code_start
    .long windows_boot - runtime_code_start

    .text

.macro each_register operation
    .set place, WORD
    .irp register, SAVED
    .ifc \operation, save
    mov %\register, place(R(sp))
    .else
    mov place(R(sp)), %\register
    .endif
    .set place, place + WORD
    .endr
.endm

// Builds struct stub_frame, calls `function` with it, and restores everything.
.macro with_frame function
    push -STACK_NEEDED(R(sp))
    lea -REGISTERS_BYTES(R(sp)), R(sp)
    mov R(ax), (R(sp))
    each_register save
    lahf
    seto %al
    mov R(ax), REGISTERS_BYTES - WORD(R(sp))
#ifdef __x86_64__
    mov %rsp, %rdi
#else
    mov %esp, %eax
#endif
    call \function
    mov REGISTERS_BYTES - WORD(R(sp)), R(ax)
    add $127, %al
    sahf
    mov (R(sp)), R(ax)
    each_register restore
    lea REGISTERS_BYTES + WORD(R(sp)), R(sp)
.endm

    .balign 32
stub_hook:
    with_frame windows_event
    ret

// In place of LdrInitializeThunk, where a process runs its first instruction. That has its own
// code back by the time that this goes on to it.
stub_start:
    with_frame runtime_start
#ifdef __x86_64__
    jmp *windows_boot(%rip)
#else
    push %eax
    push %eax
    call 1f
1:  pop %eax
    mov windows_boot - 1b(%eax), %eax
    mov %eax, 4(%esp)
    pop %eax
    ret
#endif

    .globl stub_modules_loaded
    .balign 16
stub_modules_loaded:
    movl $MODULES_LOADED_EVENT, TEB:TEB_EVENT
    call stub_hook
    ret $POPPED(3)

    .globl stub_returns
    .balign 4
stub_returns:
    .irp arguments, 0, 1, 2, 3, 4, 5, 6
    ret $POPPED(\arguments)
    int3
    .endr

.macro move_vectors modern, plain
    mov $VECTOR_PARTS, %eax
    xor %edx, %edx
    cmpb $0, -WORD(R(bp))
    je 1f
    \modern (R(bx))
    jmp 2f
1:  \plain (R(bx))
2:
.endm

    .globl stub_call_out
stub_call_out:
    push R(bp)
    mov R(sp), R(bp)
#ifdef __x86_64__
    push %rdx
#else
    push %ecx
#endif
    push R(bx)
    push R(si)
    push R(di)
#ifndef __x86_64__
    mov %eax, %edi
    mov %edx, %esi
#endif
    sub $VECTOR_BYTES, R(sp)
    and $-64, R(sp)
    mov R(sp), R(bx)
    xor %eax, %eax
    .set place, 0
    .rept 64 / WORD
    mov R(ax), XSAVE_HEADER + place(R(bx))
    .set place, place + WORD
    .endr
    move_vectors xsave, fxsave
    .set place, CALL_OUT_ARGUMENTS * WORD
    .rept CALL_OUT_ARGUMENTS
    .set place, place - WORD
    push place(R(si))
    .endr
#ifdef __x86_64__
    mov (%rsi), %rcx
    mov 8(%rsi), %rdx
    mov 16(%rsi), %r8
    mov 24(%rsi), %r9
#endif
    call *R(di)
    mov %eax, %ecx
    move_vectors xrstor, fxrstor
    mov %ecx, %eax
    lea -4 * WORD(R(bp)), R(sp)
    pop R(di)
    pop R(si)
    pop R(bx)
    leave
    ret

    .section .note.GNU-stack, "", %progbits
