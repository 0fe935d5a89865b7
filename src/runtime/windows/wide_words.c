// What the compiler calls for 64-bit numbers in 32-bit code. The runtime has no libgcc.
#include <stdint.h>

#ifdef __i386__
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

uint64_t __udivmoddi4(uint64_t number, uint64_t divisor, uint64_t *remainder)
{
    uint64_t quotient = 0, bit = 1;
    for (; divisor < number && !(divisor >> 63); bit <<= 1)
        divisor <<= 1;
    for (; bit; bit >>= 1, divisor >>= 1) {
        if (number >= divisor) {
            number -= divisor;
            quotient |= bit;
        }
    }
    *remainder = number;
    return quotient;
}

uint64_t __udivdi3(uint64_t number, uint64_t divisor)
{
    return __udivmoddi4(number, divisor, &(uint64_t){});
}

uint64_t __umoddi3(uint64_t number, uint64_t divisor)
{
    __udivmoddi4(number, divisor, &number);
    return number;
}

// A locked instruction would take the clock's cache line away from every other thread.
uint64_t __atomic_load_8(const volatile void *word, int)
{
    const volatile uint32_t *halves = word;
    uint32_t low, high;
    do {
        high = halves[1];
        low = halves[0];
    } while (high != halves[1]);
    return (uint64_t)high << 32 | low;
}

// The compiler drops the built-in's `weak` argument, so the name cannot be declared as it is.
bool compare_exchange(uint64_t *word, uint64_t *expected,
                      uint64_t value) __asm__("__atomic_compare_exchange_8");

bool compare_exchange(uint64_t *word, uint64_t *expected, uint64_t value)
{
    uint64_t old = *expected;
    return (*expected = __sync_val_compare_and_swap(word, old, value)) == old;
}

void __atomic_store_8(volatile void *word, uint64_t value, int)
{
    for (uint64_t old = 0; !compare_exchange((uint64_t *)word, &old, value);)
        ;
}

#define FETCH_AND(operation)                                                                       \
    uint64_t __atomic_fetch_##operation##_8(volatile void *word, uint64_t value, int)              \
    {                                                                                              \
        return __sync_fetch_and_##operation((volatile uint64_t *)word, value);                     \
    }

FETCH_AND(add)
FETCH_AND(and)
FETCH_AND(or)
#endif
