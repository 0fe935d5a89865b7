#include "runtime/heap.h"

#include "runtime/system.h"

enum { SMALLEST_BITS = 8, LARGEST_BITS = 16, CHUNK_BYTES = 1 << 18, POINTER_BITS = 48 };

#define POINTER_MASK ((UINT64_C(1) << POINTER_BITS) - 1)

// Each word is a pointer under a 16-bit number. In a free list, that is a version against ABA; in
// a chunk, the count of blocks left.
static struct size_class {
    uint64_t free_list, chunk;
} classes[LARGEST_BITS - SMALLEST_BITS + 1];

static unsigned size_bits(size_t bytes)
{
    return bytes <= 1U << SMALLEST_BITS ? SMALLEST_BITS : 64 - (unsigned)__builtin_clzll(bytes - 1);
}

static uint64_t next_version(uint64_t head, uint64_t pointer)
{
    return ((head | POINTER_MASK) + 1) | (pointer & POINTER_MASK);
}

static void *take_freed(struct size_class *class)
{
    uint64_t head = live_load(&class->free_list);
    while (head & POINTER_MASK) {
        uint64_t *block = (uint64_t *)(head & POINTER_MASK);
        if (live_replace(&class->free_list, &head, next_version(head, live_load(block))))
            return block;
    }
    return nullptr;
}

static void *take_fresh(struct size_class *class, unsigned bits)
{
    for (uint64_t chunk = live_load(&class->chunk);;) {
        uint64_t left = chunk >> POINTER_BITS;
        if (left) {
            if (live_replace(&class->chunk, &chunk, chunk - (POINTER_MASK + 1)))
                return (uint8_t *)(chunk & POINTER_MASK) + CHUNK_BYTES - (left << bits);
            continue;
        }
        void *memory = system_map(CHUNK_BYTES);
        uint64_t others = (CHUNK_BYTES >> bits) - 1;
        if (!memory ||
            live_replace(&class->chunk, &chunk, others << POINTER_BITS | (uintptr_t)memory))
            return memory;
        system_unmap(memory, CHUNK_BYTES);
    }
}

void *heap_alloc(size_t bytes)
{
    unsigned bits = size_bits(bytes);
    if (bits > LARGEST_BITS)
        return system_map(bytes);
    struct size_class *class = &classes[bits - SMALLEST_BITS];
    void *block = take_freed(class);
    return block ? block : take_fresh(class, bits);
}

void heap_free(void *block, size_t bytes)
{
    unsigned bits = size_bits(bytes);
    if (bits > LARGEST_BITS) {
        system_unmap(block, bytes);
        return;
    }
    struct size_class *class = &classes[bits - SMALLEST_BITS];
    uint64_t head = live_load(&class->free_list);
    do
        *(uint64_t *)block = head;
    while (!live_replace(&class->free_list, &head, next_version(head, (uintptr_t)block)));
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = (uint8_t)byte;
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}
