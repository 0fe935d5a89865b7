// The ways into the runtime: from the kernel at launch and for signals, and from hooks.
#include "runtime/linux/offsets.h"

#include <asm/unistd_64.h>

#define SIG_UNBLOCK 1

    .section .header, "a"
    .globl runtime_code_start
runtime_code_start: // struct live_runtime_header
    .long stub_start - runtime_code_start
    .long stub_near - runtime_code_start
    .long stub_far - runtime_code_start
    .long boot - runtime_code_start
    .long runtime_data_end - runtime_code_start

    .text

// The kernel hands a program zeroed registers, and programs rely on that for rdx.
stub_start:
    mov %rsp, %rdi
    call runtime_start
    .irp register, eax, ecx, edx, esi, edi, r8d, r9d, r10d, r11d
    xor %\register, %\register
    .endr
    jmp *boot + BOOT_PROGRAM_ENTRY(%rip)

.macro each_register operation
    .set place, 8
    .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    .ifc \operation, save
    mov %\register, place(%rsp)
    .else
    mov place(%rsp), %\register
    .endif
    .set place, place + 8
    .endr
.endm

// Unblocks the signals that came while the thread was busy. Uses the word at \scratch.
.macro release_signals scratch
    mov %gs:THREAD_DEFERRED_SIGNALS, %rax
    mov %rax, \scratch
    lea \scratch, %rsi
    mov $SIG_UNBLOCK, %edi
    xor %edx, %edx
    mov $8, %r10d
    mov $__NR_rt_sigprocmask, %eax
    syscall
    movq $0, %gs:THREAD_DEFERRED_SIGNALS
.endm

// From the epilogue on, the frame stays whole until the last two instructions, so that the relay
// can finish the stub's work for a signal that lands there.
.macro stub name, is_far
    .balign 32
stub_\name:
    lea -STUB_FRAME_BYTES(%rsp), %rsp
    mov %rax, (%rsp)
    each_register save
    .if \is_far
    lahf
    seto %al
    mov %rax, REGISTERS_BYTES - 8(%rsp)
    cmpq $0, %gs:THREAD_CLONES_UNDER_WAY
    jne 3f
    // The hook stores the event in halves, and a wider load would stall on them.
4:  mov STUB_FRAME_BYTES + 8(%rsp), %esi
    mov STUB_FRAME_BYTES + 12(%rsp), %eax
    shl $32, %rax
    or %rax, %rsi
    mov STUB_FRAME_BYTES + 16(%rsp), %rcx
    lea STUB_FRAME_BYTES + 8 + FAR_HOOK_BYTES(%rsp), %rdx
    .else
    mov REGISTERS_BYTES(%rsp), %esi
    lea STUB_FRAME_BYTES + 8(%rsp), %rdx
    .endif
    cmpq $0, %gs:THREAD_IS_BUSY
    jne 1f
    movq $1, %gs:THREAD_IS_BUSY
    mov %rsp, %rdi
    call runtime_event
    movq $0, %gs:THREAD_IS_BUSY
    .globl stub_\name\()_epilogue
stub_\name\()_epilogue:
    cmpq $0, %gs:THREAD_DEFERRED_SIGNALS
    je 1f
    release_signals REGISTERS_BYTES(%rsp)
1:
    .if \is_far
    mov REGISTERS_BYTES - 8(%rsp), %rax
    add $127, %al
    sahf
    .endif
    mov (%rsp), %rax
    each_register restore
    lea STUB_FRAME_BYTES(%rsp), %rsp
    .globl stub_\name\()_return
stub_\name\()_return:
    .if \is_far
    ret $FAR_HOOK_BYTES
3:  lea STUB_FRAME_BYTES + 8 + FAR_HOOK_BYTES(%rsp), %rdi
    call process_adopt_child
    jmp 4b
    .else
    ret
    .endif
.endm

    stub near, 0
    stub far, 1

// The kernel's handler for every signal that the program handles. It leaves no frame of its own.
    .globl stub_relay, stub_relay_epilogue, stub_relay_jump
stub_relay:
    push %rdi
    push %rsi
    push %rdx
    call signals_relay
    test %rax, %rax
    jz 2f
    mov %rax, %r8
    movq $0, %gs:THREAD_IS_BUSY
stub_relay_epilogue:
    cmpq $0, %gs:THREAD_DEFERRED_SIGNALS
    je 1f
    release_signals -8(%rsp)
1:  pop %rdx
    pop %rsi
    pop %rdi
    xor %eax, %eax
stub_relay_jump:
    jmp *%r8
2:  add $32, %rsp
    mov $__NR_rt_sigreturn, %eax
    syscall

    .section .note.GNU-stack, "", %progbits
