#include "os/heap.h"

#include <malloc.h>

void os_release_free_memory(void)
{
    _heapmin();
}

// The system's heap has no such setting.
void os_keep_free_memory(void)
{
}
