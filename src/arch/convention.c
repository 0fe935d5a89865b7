#include "arch/convention.h"

#define SYSV_ARGUMENTS                                                                             \
    (X86_BIT(X86_RDI) | X86_BIT(X86_RSI) | X86_BIT(X86_RDX) | X86_BIT(X86_RCX) | X86_BIT(X86_R8) | \
     X86_BIT(X86_R9))

const struct convention convention_linux_x64 = {
    .word_size = 8,
    .arguments = SYSV_ARGUMENTS,
    .hidden_arguments = X86_BIT(X86_RAX) | X86_BIT(X86_R10), // Vector count and static chain.
    .results = X86_BIT(X86_RAX) | X86_BIT(X86_RDX),
    .scratch = SYSV_ARGUMENTS | X86_BIT(X86_RAX) | X86_BIT(X86_R10) | X86_BIT(X86_R11),
    .syscall_scratch = X86_BIT(X86_RCX) | X86_BIT(X86_R11),
    .hooks_syscalls = true,
    .signal_return_syscall = 15,
};

#define WIN64_ARGUMENTS (X86_BIT(X86_RCX) | X86_BIT(X86_RDX) | X86_BIT(X86_R8) | X86_BIT(X86_R9))

const struct convention convention_windows_x64 = {
    .word_size = 8,
    .arguments = WIN64_ARGUMENTS,
    .hidden_arguments = X86_BIT(X86_RAX) | X86_BIT(X86_R10), // Guarded target and static chain.
    .results = X86_BIT(X86_RAX),
    .scratch = WIN64_ARGUMENTS | X86_BIT(X86_RAX) | X86_BIT(X86_R10) | X86_BIT(X86_R11),
    .syscall_dispatcher = 0x7ffe1000,
    .has_tables_in_code = true,
    .unwinder_reads_code = true,
    .has_image_offsets = true,
};

// It covers cdecl, stdcall, fastcall, thiscall and Delphi's register convention at once.
#define X86_VOLATILE (X86_BIT(X86_RAX) | X86_BIT(X86_RCX) | X86_BIT(X86_RDX))

const struct convention convention_windows_x86 = {
    .word_size = 4,
    .arguments = X86_VOLATILE,
    .results = X86_BIT(X86_RAX) | X86_BIT(X86_RDX),
    .scratch = X86_VOLATILE,
    .callees_pop = true,
    .has_frame_handlers = true,
    .has_tables_in_code = true,
};
