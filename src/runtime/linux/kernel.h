// System calls without a C library. A failure is a negative errno.
#pragma once

#include <asm/unistd_64.h>
#include <stdint.h>

static inline int64_t kernel_call6(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                                   uint64_t e, uint64_t f)
{
    register uint64_t r10 __asm__("r10") = d;
    register uint64_t r8 __asm__("r8") = e;
    register uint64_t r9 __asm__("r9") = f;
    int64_t result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

#define KERNEL_PAD(number, a, b, c, d, e, f, ...)                                                  \
    kernel_call6(number, (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d),               \
                 (uint64_t)(e), (uint64_t)(f))
#define kernel_call(...) KERNEL_PAD(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
