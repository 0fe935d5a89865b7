// Boots, and then works in two snapshots.
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    static long total;

    [MethodImpl(NoInlining)] static void Load() => total++;
    [MethodImpl(NoInlining)] static void Step() => total++;

    [MethodImpl(NoInlining)]
    static void Boot()
    {
        for (int i = 0; i < 1000; i++)
            Load();
    }

    [MethodImpl(NoInlining)]
    static void Steps(int count)
    {
        using (Weft.Task("steps"))
            for (int i = 0; i < count; i++)
                Step();
    }

    [MethodImpl(NoInlining)]
    static void Serve()
    {
        Weft.Start();
        Steps(3);
        Weft.Snapshot();
        Steps(4);
        Weft.Stop();
        Steps(5);
    }

    static void Main()
    {
        Boot();
        Serve();
        System.Console.WriteLine(total);
    }
}
