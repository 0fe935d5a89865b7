// The ways into the runtime, from the loader and from hooks, and the way out to ntdll.
#include "runtime/windows/offsets.h"

#ifdef __x86_64__
#define WORD 8
#define R(name) %r##name
#define TEB %gs
#define SAVED rcx, rdx, rsi, rdi, r8, r9, r10, r11
#define POPPED(arguments) 0
#define KEPT_BYTES 48 // For the unwinder: the registers that C code preserves.
#else
#define WORD 4
#define R(name) %e##name
#define TEB %fs
#define SAVED ecx, edx
#define POPPED(arguments) (4 * (arguments))
#define KEPT_BYTES 0
#endif
#define FRAME_BYTES (KEPT_BYTES + REGISTERS_BYTES)

// If the stack is about to overflow, it must do so at the first instruction, before the runtime has
// begun to change anything.
#define STACK_NEEDED 4000

#define VECTOR_BYTES 2688 // What xsave takes for these: x87, SSE, AVX and AVX-512.
#define VECTOR_PARTS 0xe7
#define XSAVE_HEADER 512

    .section .header, "ax"
    .globl runtime_code_start
runtime_code_start: // struct live_windows_header
    .long stub_start - runtime_code_start
    .long stub_hook - runtime_code_start
    .long stub_hook - runtime_code_start
    .long boot - runtime_code_start
    .long runtime_data_end - runtime_code_start
    .long windows_boot - runtime_code_start

.macro each_register operation
    .set place, KEPT_BYTES + WORD
    .irp register, SAVED
    .ifc \operation, save
    mov %\register, place(R(sp))
    .else
    mov place(R(sp)), %\register
    .endif
    .set place, place + WORD
    .endr
.endm

// Builds struct stub_frame, calls `function` with it, and restores everything. In 64-bit code r15
// points to the frame throughout, so one unwind entry serves all of the runtime's functions.
.macro with_frame function
    push -STACK_NEEDED(R(sp))
.L\function\()_probed:
    lea -FRAME_BYTES(R(sp)), R(sp)
.L\function\()_allocated:
    mov R(ax), KEPT_BYTES(R(sp))
    each_register save
    lahf
    seto %al
    mov R(ax), FRAME_BYTES - WORD(R(sp))
#ifdef __x86_64__
    .set place, 0
    .irp register, rbx, rbp, r12, r13, r14, r15
    mov %\register, place(%rsp)
    .set place, place + WORD
    .endr
.L\function\()_saved:
    mov %rsp, %r15
    lea KEPT_BYTES(%rsp), %rdi
    call \function
    mov KEPT_BYTES - WORD(%rsp), %r15
#else
    mov %esp, %eax
    call \function
#endif
    mov FRAME_BYTES - WORD(R(sp)), R(ax)
    add $127, %al
    sahf
    mov KEPT_BYTES(R(sp)), R(ax)
    each_register restore
    lea FRAME_BYTES + WORD(R(sp)), R(sp)
.endm

    .balign 32
stub_hook:
    with_frame windows_event
.Lstub_hook_return:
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

#ifdef __x86_64__
#define OFFSET(label) label - runtime_code_start
#define ALLOCATE_SMALL 2
#define ALLOCATE_LARGE 1
#define SET_FRAME 3
#define SAVE 4

.macro unwind_code label, operation, argument
    .byte .Lwindows_event_\label - stub_hook, \operation | \argument << 4
.endm

.macro unwind_saves
    .set place, 0
    .irp number, 3, 5, 12, 13, 14, 15
    unwind_code saved, SAVE, \number
    .short place
    .set place, place + 1
    .endr
    unwind_code saved, SAVE, 6
    .short KEPT_BYTES / WORD + 3
    unwind_code saved, SAVE, 7
    .short KEPT_BYTES / WORD + 4
.endm

.macro unwind_allocations
    unwind_code allocated, ALLOCATE_LARGE, 0
    .short FRAME_BYTES / WORD
    unwind_code probed, ALLOCATE_SMALL, 0
.endm

    .globl stub_unwind_table
    .balign 4
stub_unwind_table:
    .long OFFSET(stub_hook), OFFSET(.Lstub_hook_return), OFFSET(.Lhook_unwind)
    .long OFFSET(.Lbody), OFFSET(runtime_code_end), OFFSET(.Lbody_unwind)
// Each starts with a version, the prologue's size, the number of codes, and the frame's register.
.Lhook_unwind:
    .byte 1, .Lwindows_event_saved - stub_hook, 19, 0
    unwind_saves
    unwind_allocations
    .balign 4
.Lbody_unwind:
    .byte 1, .Lwindows_event_saved - stub_hook, 20, 15
    unwind_saves
    unwind_code saved, SET_FRAME, 0
    unwind_allocations
// Stands for the prologue, which the body's code is all past.
.Lbody:
    .skip .Lwindows_event_saved - stub_hook + 1, 0xcc
#endif

    .text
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
