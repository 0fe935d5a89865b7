#include "detail/helpers.h"

__attribute__((noinline)) int measure(int value)
{
    shapes::Stack<int> stack;
    stack.size = 0;
    stack.push(value);
    return stack.sum();
}

__attribute__((noinline)) int measure(const shapes::Stack<int> &stack)
{
    return mix(stack.sum(), stack.size);
}

int never_called(int value)
{
    return mix(value, 99);
}
