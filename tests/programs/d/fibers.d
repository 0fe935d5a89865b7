// expect: drive { next:4 } generator { produce:3 }
// fibers: other
// output: 2 3 5
// holds: drive
import core.stdc.stdio : printf;
import core.thread : Fiber;
import core.volatile : volatileStore;

__gshared uint value;

pragma(inline, false) void produce(uint prime)
{
    value = prime;
    Fiber.yield();
}

pragma(inline, false) void generator()
{
    produce(2);
    produce(3);
    produce(5);
}

pragma(inline, false) uint next(Fiber fiber)
{
    fiber.call();
    return value;
}

pragma(inline, false) void drive()
{
    auto fiber = new Fiber(&generator);
    const first = next(fiber);
    foreach (uint i; 0 .. 100_000_000)
        volatileStore(&value, i);
    const second = next(fiber), third = next(fiber);
    next(fiber);
    printf("%d %d %d\n", first, second, third);
}

void main()
{
    drive();
}
