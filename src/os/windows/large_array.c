#include "os/large_array.h"

#include "base/memory.h"

// Large pages take a privilege that users do not have.
void *os_large_array(size_t count, size_t item_size)
{
    return memory_zeroed(count, item_size);
}
