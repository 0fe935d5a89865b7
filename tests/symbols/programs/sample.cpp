#include "detail/helpers.h"

volatile int sink;

__attribute__((cold, noinline)) static void complain(int code)
{
    sink = mix(code, 404);
}

template <typename Step> __attribute__((noinline)) static int repeat(int count, Step step)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += step(i);
    return total;
}

extern "C" __attribute__((noinline)) int fill(int count)
{
    struct Local {
        __attribute__((noinline)) static int twist(int value)
        {
            return mix(value, value >> 1);
        }
    };
    shapes::Stack<int> stack;
    stack.size = 0;
    for (int i = 0; i < count; i++) {
        if (__builtin_expect(sink == 123456789, 0))
            complain(mix(i, count));
        stack.push(Local::twist(i));
    }
    return stack.sum() + measure(stack) + repeat(count, [&](int i) { return mix(i, count); });
}

int main(int argc, char **)
{
    sink = fill(argc + 4) + measure(argc);
    return 0;
}
