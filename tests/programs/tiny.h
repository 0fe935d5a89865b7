// What the profiled test programs share, in C and C++.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define NOINLINE __attribute__((noinline, used))
#else
#define NOINLINE __attribute__((noipa, used))
#endif
#define INLINE static inline __attribute__((always_inline, unused))

static volatile int touched __attribute__((unused));

// A side effect. After a call, it also keeps that call from becoming a tail call.
#define TOUCH() ((void)(touched = touched + 1))
#define LEAF(name)                                                                                 \
    NOINLINE void name(void)                                                                       \
    {                                                                                              \
        TOUCH();                                                                                   \
    }

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            _Exit(99);                                                                             \
        }                                                                                          \
    } while (0)

// Takes time without making a call, so that no later hook can put a wrong stack right.
INLINE void STRETCH(void)
{
    uint64_t start = __builtin_ia32_rdtsc();
    while (__builtin_ia32_rdtsc() - start < 50000000)
        ;
}

// States counts that differ from run to run, in the form of a `calls` directive.
#define COUNTED(...)                                                                               \
    do {                                                                                           \
        FILE *counted = fopen("counted", "w");                                                     \
        fprintf(counted, __VA_ARGS__);                                                             \
        fclose(counted);                                                                           \
    } while (0)

#ifdef _WIN32
// On both processors, such a function has its first two arguments in ecx and edx, and a bare name.
#define ASM_DECLARE(type, name, ...) type __fastcall name(__VA_ARGS__) __asm__(#name)
#define ASM_FUNCTION(name, body)                                                                   \
    __asm__(".text\n.p2align 4\n.globl " #name "\n.def " #name                                     \
            "; .scl 2; .type 32; .endef\n" #name ":\n" body "\n.p2align 4")
#else
#define ASM_FUNCTION(name, body)                                                                   \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.type " #name ", @function\n" #name \
            ":\n.cfi_startproc\n" body "\n.cfi_endproc\n.size " #name ", .-" #name                 \
            "\n.p2align 4\n.popsection")
#endif
