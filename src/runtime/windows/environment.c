// Lending variables, by setting them in the process's own environment.
#include "runtime/adapters.h"
#include "runtime/system.h"
#include "runtime/windows/windows.h"

void environment_watch_wide(struct thread *thread, const uint16_t *name)
{
    char start[ADAPTER_NAME_START_BYTES] = {};
    for (size_t i = 0; name && name[i] && i < sizeof start - 1; i++)
        start[i] = name[i] < 128 ? (char)name[i] : '?';
    adapters_watch_variable(thread, start, (uintptr_t)name);
}

static void set_each(const char *variables, bool keeps_values)
{
    static uint16_t units[LIVE_VARIABLES_BYTES]; // The recorder answers one thread at a time.
    uint32_t bytes = 0;
    nt_call(LIVE_RtlUTF8ToUnicodeN, units, sizeof units, &bytes, variables, LIVE_VARIABLES_BYTES);
    for (uint16_t *next = units; bytes && *next; next++) {
        struct nt_text name = {.units = next}, value = {};
        while (*next != '=' && *next)
            next++, name.bytes += sizeof *next;
        for (value.units = ++next; *next; next++)
            value.bytes += sizeof *next;
        name.capacity = name.bytes, value.capacity = value.bytes;
        nt_call(LIVE_RtlSetEnvironmentVariable, 0, &name, keeps_values ? &value : nullptr);
    }
}

void system_lend_variables(enum live_adapter, uint64_t, const char *variables)
{
    set_each(variables, true);
}

void system_restore_variables(enum live_adapter adapter)
{
    set_each(process.shared->variables[adapter][IS_32_BIT], false);
}
