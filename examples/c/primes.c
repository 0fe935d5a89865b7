// A generator on a fiber yields 2, 3, 5 and so on, and main looks for twins among them.
//
//   cc -O2 primes.c -o primes && weft record ./primes && weft report --view top-down
#include <stdbool.h>
#include <stdio.h>
#include <ucontext.h>

// An inlined function is part of its caller. These are kept apart so that each has a row.
#define NOINLINE __attribute__((noinline))

enum { LIMIT = 2000000 };

static ucontext_t consumer, producer;
static int latest;

NOINLINE static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

NOINLINE static void yield(int value)
{
    latest = value;
    swapcontext(&producer, &consumer);
}

static void generate_primes(void)
{
    for (int number = 2;; number++)
        if (is_prime(number))
            yield(number);
}

NOINLINE static int next_prime(void)
{
    swapcontext(&consumer, &producer);
    return latest;
}

int main(void)
{
    static char stack[64 * 1024];
    getcontext(&producer);
    producer.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&producer, generate_primes, 0);

    int twins = 0;
    for (int previous = -1, prime; (prime = next_prime()) < LIMIT; previous = prime) {
        if (prime <= 5)
            printf("%d ", prime);
        twins += prime - previous == 2;
    }
    printf("... %d twins below %d\n", twins, LIMIT);
    return 0;
}
