#include "os/heap.h"

#include <malloc.h>

void os_release_free_memory(void)
{
    _heapmin();
}
