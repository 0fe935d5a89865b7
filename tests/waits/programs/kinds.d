// Usage: kinds KIND. Behaves as blocker.h describes.
import core.stdc.stdio : fflush, getchar, printf, stdout;
import core.sync.condition : Condition;
import core.sync.mutex : Mutex;
import core.sync.semaphore : Semaphore;
import core.thread : Thread;
import core.time : MonoTime;

__gshared int touched;

pragma(inline, false) void blocks(void delegate() block)
{
    block();
    touched += 1;
}

pragma(inline, false) void releases(void delegate() release)
{
    release();
    touched += 2;
}

void main(string[] arguments)
{
    auto mutex = new Mutex, condition = new Condition(mutex), semaphore = new Semaphore;
    void delegate() block = { semaphore.wait(); }, release = { semaphore.notify(); };
    if (arguments[1] == "mutex")
    {
        mutex.lock();
        block = { synchronized (mutex) touched++; };
        release = { mutex.unlock(); };
    }
    if (arguments[1] == "condition")
    {
        block = { synchronized (mutex) condition.wait(); };
        release = { condition.notify(); };
    }
    auto waiter = new Thread({
        printf("ready\n");
        fflush(stdout);
        const start = MonoTime.currTime;
        blocks(block);
        printf("%lld\n", (MonoTime.currTime - start).total!"nsecs");
    }).start();
    getchar();
    releases(release);
    waiter.join();
}
