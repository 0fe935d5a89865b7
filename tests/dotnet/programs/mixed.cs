// Calls into the native library that the first argument names, which calls back.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Program
{
    [DllImport("each")] static extern int for_each(int count, delegate* unmanaged<int, int> visit);

    [MethodImpl(NoInlining)] static int Square(int x) => x * x;
    [UnmanagedCallersOnly] static int Visit(int x) => Square(x) + 1;

    static void Main(string[] arguments)
    {
        NativeLibrary.SetDllImportResolver(typeof(Program).Assembly,
                                           (_, _, _) => NativeLibrary.Load(arguments[0]));
        Console.WriteLine(for_each(5, &Visit) + Square(3));
    }
}
