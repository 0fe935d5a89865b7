// Each kind of method, called a known number of times.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Shop;

class Shelf<T>
{
    public class Label
    {
        [MethodImpl(NoInlining)] public static string Print(T item) => $"{item}";
    }

    [MethodImpl(NoInlining)] public static U Convert<U>(T item, Func<T, U> how) => how(item);
}

static class Program
{
    static long total;

    static int Small(int x) => x * 3 + 1;
    [MethodImpl(NoInlining)] static void Add(int x) => total += x;
    [MethodImpl(NoInlining)] static void Add(double x) => total += (long)x;
    [MethodImpl(NoInlining)] static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
    [MethodImpl(NoInlining)] static void Landed() => total++;
    [MethodImpl(NoInlining)] static void Cleaned() => total++;
    [MethodImpl(NoInlining)] static void Throws() => throw new InvalidOperationException();
    [MethodImpl(NoInlining)] static void Seen() => total++;
    [MethodImpl(NoInlining), Weft.NoProfile] static void Hidden() { Seen(); total++; }
    [MethodImpl(NoInlining)] static long TailCalled(long x) => x + total;
    [MethodImpl(NoInlining)] static long TailCalls(long x) => TailCalled(x + 1);

    [MethodImpl(NoInlining)]
    static void Passes()
    {
        try { Throws(); } finally { Cleaned(); }
    }

    [MethodImpl(NoInlining)]
    static void Catches()
    {
        try { Passes(); } catch (InvalidOperationException) { Landed(); }
        Landed();
    }

    static IEnumerable<int> Counts()
    {
        for (int i = 0; i < 3; i++)
            yield return i;
    }

    static async Task<int> Later()
    {
        await Task.Yield();
        Landed();
        return 1;
    }

    // Long enough for a tiered runtime to compile it again.
    [MethodImpl(NoInlining)]
    static void Hot()
    {
        for (int i = 0; i < 5_000_000; i++)
            Add(Small(i));
    }

    static void Main()
    {
        Hot();
        Add(2.5);
        total += Fibonacci(20) + TailCalls(1) + Counts().Sum() + Later().Result;
        for (int i = 0; i < 10; i++)
            Catches();
        Hidden();
        total += Shelf<int>.Label.Print(1).Length + Shelf<string>.Label.Print("ab").Length;
        total += Shelf<int>.Convert(4, x => x * 2L);
        Console.WriteLine(total);
        Console.WriteLine(Environment.GetEnvironmentVariable("CORECLR_PROFILER") ?? "no variable");
    }
}
