// One wait of each kind. Prints its name, and the least and the most nanoseconds that it took.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    const int HoldMs = 60;
    static volatile bool isHeld;
    static byte[] garbage;

    static long Now() => (long)(Stopwatch.GetTimestamp() * (1e9 / Stopwatch.Frequency));

    [MethodImpl(NoInlining)] static void Waiter(Action wait) { wait(); Thread.MemoryBarrier(); }
    [MethodImpl(NoInlining)] static void Owner(Action<Action> hold, Action pause) { hold(pause); Thread.MemoryBarrier(); }

    static void Contend(string name, Action<Action> hold, Action wait, Action meanwhile = null)
    {
        Thread waiter = Thread.CurrentThread;
        long least = 0;
        isHeld = false;
        var owner = new Thread(() => Owner(hold, () =>
        {
            isHeld = true;
            while ((waiter.ThreadState & System.Threading.ThreadState.WaitSleepJoin) == 0)
                Thread.Yield();
            Thread.Sleep(HoldMs);
            long start = Now();
            meanwhile?.Invoke();
            Thread.Sleep(HoldMs);
            least = Now() - start;
        }));
        owner.Start();
        while (!isHeld)
            Thread.Yield();
        long begun = Now();
        Waiter(wait);
        long most = Now() - begun;
        owner.Join();
        Console.WriteLine($"{name} {least} {most}");
    }

    static void Monitored(string name, object gate, Action meanwhile = null) =>
        Contend(name, pause => { lock (gate) pause(); }, () => { lock (gate) { } }, meanwhile);

    static T Named<T>(T target, string name) where T : class
    {
        Weft.Name(target, name);
        return target;
    }

    static void Kinds()
    {
        // Neither a join nor a wait handle has an address, and they must not be taken for each other.
        var sleeper = new Thread(() => Thread.Sleep(HoldMs));
        sleeper.Start();
        sleeper.Join();
        Monitored("monitor", Named(new object(), "orders"));
        Lock modern = Named(new Lock(), "stock");
        Contend("lock", pause => { lock (modern) pause(); }, () => { lock (modern) { } });
        var signal = new ManualResetEvent(false);
        Contend("event", pause => { pause(); signal.Set(); }, () => signal.WaitOne());
        var slim = new SemaphoreSlim(0);
        Contend("semaphore", pause => { pause(); slim.Release(); }, () => slim.Wait());
        var result = new TaskCompletionSource();
        Contend("task", pause => { pause(); result.SetResult(); }, () => result.Task.Wait());
    }

    [MethodImpl(NoInlining)] static nint AddressOf(object target) => Unsafe.As<object, nint>(ref target);

    static void Moving()
    {
        for (int i = 0; i < 1000; i++)
            garbage = new byte[1000];
        object gate = new object();
        nint before = AddressOf(gate);
        Monitored("first", gate);
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        Monitored("second", gate);
        Console.WriteLine(before == AddressOf(gate) ? "stayed" : "moved");
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "kinds")
            Kinds();
        else if (arguments[0] == "moving")
            Moving();
        else
            Monitored("ledger", Named(new object(), "ledger"), Weft.Start);
    }
}
