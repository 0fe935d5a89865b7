// Calls into ntdll, and the parts of the TEB and PEB that the runtime uses.
#pragma once

#include "live/windows_boot.h"
#include "live/windows_thread.h"

enum { NT_MAX_ARGUMENTS = 10 };

enum { NT_SUCCESS, NT_ABANDONED = 0x80, NT_ALERTED = 0x101, NT_TIMEOUT, NT_PENDING };
#define NT_THIS_PROCESS ((uintptr_t)-1)
#define NT_THIS_THREAD ((uintptr_t)-2)

enum { NT_READ_ONLY = 2, NT_READ_WRITE = 4, NT_EXECUTE_READ = 0x20, NT_EXECUTE_READ_WRITE = 0x40 };

struct nt_text {
    uint16_t bytes, capacity;
    uint16_t *units;
};

// Words of the TEB and of the PEB.
enum { TEB_STACK_BASE = 1, TEB_SELF = 6, TEB_PROCESS_ID = 8, TEB_THREAD_ID, TEB_PEB = 12 };
enum { PEB_PROGRAM = 2, PEB_LOADER, PEB_HEAP = 6, PEB_TLS_BITS = sizeof(void *) == 8 ? 16 : 17 };

extern struct live_windows_boot windows_boot;

static inline uintptr_t *nt_teb(void)
{
    uintptr_t *teb;
    __asm__("mov %%" THREAD_SEGMENT ":%c1, %0" : "=r"(teb) : "i"(TEB_SELF * sizeof teb));
    return teb;
}

static inline uintptr_t *nt_peb(void)
{
    return (uintptr_t *)nt_teb()[TEB_PEB];
}

static inline struct live_teb_state *nt_teb_state(void)
{
    return (struct live_teb_state *)((uint8_t *)nt_teb() + LIVE_TEB_STATE(sizeof(void *)));
}

// Finds out how to save the vector registers, which Windows may change and hooks may not.
void nt_start(void);

// A failure is negative.
int32_t nt_call_with(enum live_nt_function function, const uintptr_t arguments[NT_MAX_ARGUMENTS]);

#define NT_PAD(function, a, b, c, d, e, f, g, h, i, j, ...)                                        \
    nt_call_with(function, (const uintptr_t[]){(uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c),     \
                                               (uintptr_t)(d), (uintptr_t)(e), (uintptr_t)(f),     \
                                               (uintptr_t)(g), (uintptr_t)(h), (uintptr_t)(i),     \
                                               (uintptr_t)(j)})
#define nt_call(...) NT_PAD(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

// Zero when the handle does not say.
uint32_t nt_thread_id(uintptr_t thread);
uint32_t nt_process_id(uintptr_t process);
