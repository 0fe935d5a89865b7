// Functions of awkward shapes. Their names begin with s_, and no padding lies between them.
#pragma once

__asm__(".pushsection .text.specimens, \"ax\"\n"
        ".macro begin name\n .globl \\name\n .hidden \\name\n .type \\name, @function\n"
        "\\name:\n .endm\n"
        ".macro end name\n .size \\name, . - \\name\n .endm\n"

        "begin s_double\n lea (%rdi,%rdi), %rax\n add $0, %rax\n add $0, %rax\n add $0, %rax\n"
        "ret\n end s_double\n"
        // Too small for a jump: it borrows spare bytes from the one before.
        "begin s_tiny\n mov %edi, %eax\n ret\n end s_tiny\n"

        "begin s_loop_to_entry\n dec %rdi\n jg s_loop_to_entry\n mov $7, %eax\n ret\n"
        "end s_loop_to_entry\n"

        "begin s_self_tail\n push %rbx\n mov $9, %eax\n pop %rbx\n dec %rdi\n jg s_self_tail\n"
        "ret\n end s_self_tail\n"

        // The entry has one byte before a call, which has to move.
        "begin s_call_first\n push %rbx\n call s_return_address\n pop %rbx\n"
        "lea s_call_first(%rip), %rcx\n sub %rcx, %rax\n ret\n end s_call_first\n"
        "begin s_return_address\n mov (%rsp), %rax\n ret\n end s_return_address\n"

        // A lone `ret` that a short branch leads to, with more code right behind it.
        "begin s_shared_return\n mov $1, %eax\n test %rdi, %rdi\n jz 1f\n js 2f\n mov $2, %eax\n"
        "1: ret\n 2: mov $3, %eax\n jmp 1b\n end s_shared_return\n"

        "begin s_table\n lea 9f(%rip), %rdx\n movslq (%rdx,%rdi,4), %rax\n add %rdx, %rax\n"
        "xor %ecx, %ecx\n jmp *%rax\n 1: inc %ecx\n 2: inc %ecx\n 3: lea 10(%rcx), %eax\n"
        "xchg %ax, %ax\n ret\n end s_table\n"
        ".pushsection .rodata\n .balign 4\n 9: .long 3b - 9b, 2b - 9b, 1b - 9b\n .popsection\n"

        // The flags and the red zone are live across its computed goto.
        "begin s_goto\n lea 1f(%rip), %rax\n mov %rdi, -8(%rsp)\n cmp $5, %rdi\n jmp *%rax\n"
        "1: mov -8(%rsp), %rax\n adc $0, %rax\n ret\n end s_goto\n"

        "begin s_tail\n add $1, %rdi\n js s_tiny\n {disp32} jmp s_double\n end s_tail\n"
        "begin s_tail_skipped\n add $1, %rdi\n {disp32} jmp s_skipped\n end s_tail_skipped\n"
        "begin s_skipped\n lea 100(%rdi), %rax\n ret\n end s_skipped\n"
        "begin s_tail_register\n lea s_double(%rip), %rcx\n jmp *%rcx\n end s_tail_register\n"
        "begin s_tail_import\n neg %rdi\n jmp labs@PLT\n end s_tail_import\n"

        "begin s_into_middle\n lea 1(%rdi), %rax\n {disp32} jmp 1f\n end s_into_middle\n"
        "begin s_lender\n mov $0, %eax\n 1: add $1000, %rax\n ret\n end s_lender\n"

        "begin s_split\n push %rbx\n mov %rdi, %rbx\n test %rdi, %rdi\n {disp32} jnz s_split.cold\n"
        "1: mov %rbx, %rax\n pop %rbx\n ret\n end s_split\n"
        ".type s_split.cold, @function\n s_split.cold: add $40, %rbx\n cmp $41, %rbx\n"
        "{disp32} je 1b\n mov $-1, %rax\n pop %rbx\n ret\n end s_split.cold\n"

        // As gcc's -fipa-ra does, it keeps values in registers that its callee leaves alone.
        "begin s_keeps\n mov %rdi, %r11\n mov %rdi, %r10\n mov %rdi, %rsi\n call s_double\n"
        "add %r11, %rax\n add %r10, %rax\n add %rsi, %rax\n ret\n end s_keeps\n"
        "begin s_takes_r11\n mov $3, %ecx\n call s_gives_r11\n lea (%r11,%rcx), %rax\n ret\n"
        "end s_takes_r11\n"
        "begin s_gives_r11\n lea 5(%rdi), %r11\n mov %r11, %r8\n ret\n end s_gives_r11\n"
        "begin s_takes_pair\n mov %rdi, %rdx\n lea s_gives_pair(%rip), %rax\n call *%rax\n"
        "mov %rdx, %rax\n nop\n ret\n end s_takes_pair\n"
        "begin s_gives_pair\n mov $0, %eax\n test %rdi, %rdi\n jnz 1f\n mov $9, %edx\n 1: ret\n"
        "end s_gives_pair\n"
        "begin s_takes_carry\n mov $0, %eax\n call s_gives_carry\n mov $0, %eax\n adc $0, %eax\n"
        "ret\n end s_takes_carry\n"
        "begin s_gives_carry\n cmp $10, %rdi\n nop\n ret\n end s_gives_carry\n"

        "begin s_data_inside\n mov 1f(%rip), %eax\n ret\n 1: .long 0x5c050fc3\n end s_data_inside\n"
        "begin s_computed\n lea 1f(%rip), %rax\n lea (%rax,%rdi,2), %rcx\n xor %eax, %eax\n"
        "jmp *%rcx\n 1: inc %eax\n inc %eax\n inc %eax\n ret\n end s_computed\n"
        "begin s_retpoline\n lea s_double(%rip), %rax\n call 2f\n 1: pause\n jmp 1b\n"
        "2: mov %rax, (%rsp)\n ret\n end s_retpoline\n"
        "begin s_skips_lock\n mov %rdi, -8(%rsp)\n test %rdi, %rdi\n jz 1f\n lock\n"
        "1: incq -8(%rsp)\n mov -8(%rsp), %rax\n ret\n end s_skips_lock\n"

        // The kernel knows the `add` by its address.
        "begin s_restartable\n mov %rdi, %rax\n xchg %ax, %ax\n 1: add $0x11223344, %rax\n"
        "2: add $0, %rax\n ret\n end s_restartable\n"
        ".pushsection __rseq_cs, \"aw\"\n .balign 32\n .quad 0, 1b, 2b - 1b, 0\n .popsection\n"

        // These call getpid.
        "begin s_syscall\n mov $39, %eax\n syscall\n"
        "mov $39, %eax\n ret\n end s_syscall\n"
        "begin s_syscall_loop\n mov $39, %eax\n 1: syscall\n mov $39, %eax\n dec %rdi\n jg 1b\n"
        "ret\n end s_syscall_loop\n"
        "begin s_syscall_any\n mov %rdi, %rax\n nop\n nop\n syscall\n sar $63, %rax\n ret\n"
        "end s_syscall_any\n"
        // No symbol type, size or unwind data.
        ".globl s_bare\n .hidden s_bare\n s_bare: mov $39, %eax\n syscall\n mov $4, %eax\n ret\n"
        "begin s_mark\n mov $1, %eax\n .byte 0x0f, 0x1f, 0x84, 0\n .ascii \"weft\"\n ret\n"
        "end s_mark\n"

        // These are only planned.
        "begin s_swap\n push %rbx\n mov %rsp, (%rdi)\n mov (%rsi), %rsp\n pop %rbx\n ret\n"
        "end s_swap\n"
        "begin s_exchange\n push %rbx\n push %rbp\n xchg %rsp, (%rdi)\n pop %rbp\n pop %rbx\n ret\n"
        "end s_exchange\n"
        "begin s_hand_over\n push %rbx\n mov %rsp, %rax\n mov %rdi, %rsp\n pop %rbx\n pop %r8\n"
        "jmp *%r8\n end s_hand_over\n"
        "begin s_long_jump\n mov 8(%rdi), %rdx\n push (%rdi)\n pop %rsp\n jmp *%rdx\n"
        "end s_long_jump\n"
        "begin s_start_on\n lea -16(%rdi), %rsp\n xor %ebp, %ebp\n call *%rsi\n ud2\n"
        "end s_start_on\n"
        "begin s_array\n push %rbp\n mov %rsp, %rbp\n sub $16, %rsp\n mov %rsp, -8(%rbp)\n"
        "sub %rdi, %rsp\n call s_double\n mov -8(%rbp), %rsp\n call s_double\n leave\n ret\n"
        "end s_array\n"
        "begin s_realign\n lea 8(%rsp), %r10\n and $-64, %rsp\n push -8(%r10)\n push %rbp\n"
        "mov %rsp, %rbp\n push %r10\n call s_double\n mov -8(%rbp), %r10\n leave\n"
        "lea -8(%r10), %rsp\n ret\n end s_realign\n"

        ".purgem begin\n .purgem end\n .popsection");
