// How a process is led to an adapter.
#include "record/host.h"

const char host_library_format[] = "%s.dll";

// The environment belongs to the process here, and not to a library.
uint64_t host_find_environment(struct span)
{
    return 0;
}
