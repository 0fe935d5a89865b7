// Usage: tiny_calls THOUSANDS
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static long Leaf(long x) => x * 7 + 1000;
    [MethodImpl(MethodImplOptions.NoInlining)] static long Caller(long x) => Leaf(x) + 1000;

    static void Main(string[] arguments)
    {
        long x = 0;
        for (long i = long.Parse(arguments[0]) * 500; i > 0; i--)
            x = Caller(x);
        System.Console.WriteLine(x);
    }
}
