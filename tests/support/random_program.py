"""Writes a random C++ program that counts its own calls, by caller and callee.

Its functions call, tail-call, throw, longjmp, yield, and start fibers and threads. What it does
depends only on the seed, so its output is the same at every run.
"""

import random

FUNCTIONS = 14

PROLOGUE = r"""
#include "contexts.h"
#include "threads.h"
#include <setjmp.h>

enum { FUNCTIONS = %d, NOBODY = FUNCTIONS };

struct Fiber { ucontext_t own, resumer; bool done; int first, depth; unsigned dice; };
// What a function may do, given what is above it on its stack.
struct Scope { bool may_throw; jmp_buf *landing; Fiber *fiber; };

typedef unsigned Function(int caller, int depth, unsigned dice, const Scope *scope);
extern Function *volatile table[FUNCTIONS];
static long edges[FUNCTIONS + 1][FUNCTIONS];
static thread_local Fiber *volatile resumed;

#define ENTER(self) __atomic_fetch_add(&edges[caller][self], 1, __ATOMIC_RELAXED); \
    if (depth-- <= 0) return dice
#define ROLL(sides) ((dice = dice * 1664525 + 1013904223) / 65536 %% (sides))

NOINLINE void fiber_main()
{
    Fiber *fiber = resumed;
    Scope scope = {false, nullptr, fiber};
    fiber->dice = table[fiber->first](NOBODY, fiber->depth, fiber->dice, &scope);
    fiber->done = true;
}

NOINLINE void *resume(void *fiber)
{
    resumed = (Fiber *)fiber;
    swapcontext(&resumed->resumer, &resumed->own);
    return nullptr;
}

// The fiber is abandoned if it needs more turns. Each turn may be on a new thread.
NOINLINE unsigned drive(int first, int depth, unsigned dice, int turns, bool on_threads)
{
    Fiber fiber = {{}, {}, false, first, depth, dice};
    void *stack = malloc(CONTEXT_STACK_BYTES);
    make_context(&fiber.own, fiber_main, stack, &fiber.resumer);
    while (turns-- && !fiber.done)
        on_threads ? join_thread(start_thread(resume, &fiber)) : resume(&fiber);
    free(stack);
    return fiber.dice;
}

NOINLINE void *thread_main(void *number)
{
    Scope scope = {};
    unsigned dice = (uintptr_t)number;
    for (int i = 0; i < 3 * FUNCTIONS; i++)
        dice = table[i %% FUNCTIONS](NOBODY, 7, dice, &scope);
    return nullptr;
}
""" % FUNCTIONS

EPILOGUE = r"""
int main()
{
    run_threads(3, thread_main);
    for (int caller = 0; caller <= FUNCTIONS; caller++)
        for (int callee = 0; callee < FUNCTIONS; callee++)
            if (edges[caller][callee])
                printf("%s%d f%d %ld\n", caller == NOBODY ? "-" : "f", caller, callee,
                       edges[caller][callee]);
}
"""

# {call} takes the scope as it is, and {inner_call} one that the statement has changed.
STATEMENTS = [
    "dice ^= {call};",
    "dice += table[ROLL(FUNCTIONS)]({self}, depth, dice, scope);",
    "for (int n = ROLL(3); n > 0; n--) dice += {call};",
    "if (ROLL(3) == 0) return {call};",
    "if (ROLL(4) == 0) return table[ROLL(FUNCTIONS)]({self}, depth, dice, scope);",
    "switch (ROLL(7)) {{ case 0: dice += {call}; break; case 1: dice *= 3; case 2: dice ^= 77; "
    "break; case 3: return dice; case 4: return {call}; case 5: dice -= depth; }}",
    "{{ Scope inner = *scope; inner.may_throw = true; volatile unsigned kept = dice; "
    "try {{ kept = {inner_call}; }} catch (unsigned thrown) {{ kept = thrown; }} dice = kept; }}",
    "if (scope->may_throw && ROLL(6) == 0) throw dice;",
    "{{ jmp_buf here; Scope inner = *scope; inner.landing = &here; volatile unsigned kept = dice; "
    "if (!_setjmp(here)) kept = {inner_call}; dice = kept; }}",
    "if (scope->landing && ROLL(6) == 0) _longjmp(*scope->landing, 1);",
    "if (scope->fiber) swapcontext(&scope->fiber->own, &scope->fiber->resumer);",
    "if (depth > 2) {{ int turns = 1 + ROLL(9); bool on_threads = ROLL(12) == 0; "
    "dice += drive({callee}, depth, dice, turns, on_threads); }}",
    "{{ volatile char *bytes = (char *)__builtin_alloca(1 + ROLL(200)); *bytes = 1; }}",
]


def _function(number: int, choices: random.Random) -> str:
    lines = []
    for statement in choices.choices(STATEMENTS, k=choices.randint(1, 9)):
        # A direct call to itself could become a loop, which the program would count as a call.
        callee = choices.choice([other for other in range(FUNCTIONS) if other != number])
        call = f"f{callee}({number}, depth, dice, %s)"
        lines.append(statement.format(self=number, callee=callee, call=call % "scope",
                                      inner_call=call % "&inner"))
    body = "\n    ".join([f"ENTER({number});", *lines, "return dice + 1;"])
    return (f"NOINLINE unsigned f{number}(int caller, int depth, unsigned dice, const Scope *scope)"
            f"\n{{\n    {body}\n}}\n")


def random_program(seed: int) -> str:
    """Prints a line for each edge: caller (not f-something for a root), callee and calls."""
    choices = random.Random(seed)
    names = ", ".join(f"f{number}" for number in range(FUNCTIONS))
    return "\n".join([PROLOGUE, f"Function {names};",
                      f"Function *volatile table[FUNCTIONS] = {{{names}}};",
                      *(_function(number, choices) for number in range(FUNCTIONS)), EPILOGUE])
