// The collector stops the other thread with a signal while it is inside hooks.
// expect: catcher:2 { middle:2 { thrower:2 cleanup:2 } after:2 } busy { after:* }
// absent: hidden
import core.atomic : atomicLoad, atomicStore;
import core.memory : GC;
import core.thread : Thread;

version (LDC)
    import ldc.attributes : section;
else
    import gcc.attributes : section;

__gshared int cleaned, finished;
shared bool done;

pragma(inline, false) void cleanup()
{
    cleaned += 1000;
}

pragma(inline, false) void after()
{
    finished += 1000;
}

pragma(inline, false) void thrower()
{
    throw new Exception("on purpose");
}

pragma(inline, false) void middle()
{
    scope (exit)
        cleanup();
    thrower();
}

pragma(inline, false) @section(".noprof") void hidden()
{
    after();
    cleaned++;
}

pragma(inline, false) void catcher()
{
    try
        middle();
    catch (Exception)
        hidden();
    cleaned += 10;
}

pragma(inline, false) void busy()
{
    do
        after();
    while (!atomicLoad(done));
}

int main()
{
    auto thread = new Thread(&busy).start();
    foreach (_; 0 .. 2)
    {
        catcher();
        GC.collect();
    }
    atomicStore(done, true);
    thread.join();
    return cleaned != 2022;
}
