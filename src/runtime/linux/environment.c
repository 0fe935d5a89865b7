// Lending variables, by pointing the C library's `environ` at a longer list.
#include "runtime/heap.h"
#include "runtime/system.h"

static struct loan {
    const char ***environ, **own, **lent;
} loans[LIVE_ADAPTERS];

static const char *next_variable(const char *variable)
{
    while (*variable++)
        ;
    return variable;
}

static bool is_replaced(const char *own, const char *variables)
{
    for (; *variables; variables = next_variable(variables))
        for (size_t i = 0; own[i] && own[i] == variables[i]; i++)
            if (own[i] == '=')
                return true;
    return false;
}

void system_lend_variables(enum live_adapter adapter, uint64_t environment, const char *variables)
{
    if (!environment)
        return;
    const char ***environ = (const char ***)environment, **own = *environ;
    size_t count = 1;
    for (const char **entry = own; own && *entry; entry++)
        count++;
    for (const char *variable = variables; *variable; variable = next_variable(variable))
        count++;
    const char **lent = heap_alloc(count * sizeof *lent), **next = lent;
    if (!lent)
        return;
    for (const char **entry = own; own && *entry; entry++)
        if (!is_replaced(*entry, variables))
            *next++ = *entry;
    for (const char *variable = variables; *variable; variable = next_variable(variable))
        *next++ = variable;
    *next = nullptr;
    loans[adapter] = (struct loan){environ, own, lent};
    live_store(environ, lent);
}

void system_restore_variables(enum live_adapter adapter)
{
    struct loan loan = loans[adapter];
    // If the program has added a variable since, its own list may have been freed.
    if (loan.environ && *loan.environ == loan.lent)
        live_store(loan.environ, loan.own);
}
