// A recursive generator on a Fiber yields every order of eight numbers.
//
//   ldc2 -O2 permutations.d && weft record ./permutations && weft report --view top-down
import core.thread : Fiber;
import std.stdio : writeln;

version (LDC)
    import ldc.attributes : section;
else
    import gcc.attributes : section;

void permute(int[] items, size_t settled)
{
    if (settled == items.length)
        return Fiber.yield();
    foreach (i; settled .. items.length)
    {
        exchange(items[settled], items[i]);
        permute(items, settled + 1);
        exchange(items[settled], items[i]);
    }
}

// This keeps a function out of the profile.
pragma(inline, false) @section(".noprof") void exchange(ref int left, ref int right)
{
    const old = left;
    left = right;
    right = old;
}

pragma(inline, false) bool isDerangement(const int[] items)
{
    foreach (place, item; items)
        if (place == item)
            return false;
    return true;
}

void main()
{
    auto items = [0, 1, 2, 3, 4, 5, 6, 7];
    auto orders = new Fiber({ permute(items, 0); });
    int count;
    for (orders.call(); orders.state != Fiber.State.TERM; orders.call())
        count += isDerangement(items);
    writeln(count, " derangements");
}
