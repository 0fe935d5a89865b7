// Counts the calls of a program built with -finstrument-functions, and writes them to `counters`,
// by their distance from the image base.
#include <stdint.h>
#include <stdio.h>
#include <weft.h>

#define QUIET WEFT_NO_PROFILE __attribute__((no_instrument_function))

enum { CODE_BYTES = 1 << 20 };
extern const char __ImageBase[];
static uint32_t calls[CODE_BYTES];

QUIET void __cyg_profile_func_enter(const char *function, void *site)
{
    calls[(function - __ImageBase) % CODE_BYTES]++;
}

QUIET void __cyg_profile_func_exit(const char *function, void *site)
{
}

QUIET __attribute__((destructor)) static void write_counters(void)
{
    FILE *file = fopen("counters", "wb");
    fwrite(calls, sizeof calls, 1, file);
    fclose(file);
}
