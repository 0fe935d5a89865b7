// Windows calls back: an APC inside a wait, a pool's work, and a fiber-local destructor.
// expect: main { waits { queued:2 } after } pooled:5 worker released
// holds: main
#include "windows_tiny.h"

static DWORD slot;

LEAF(after)

NOINLINE void WINAPI queued(ULONG_PTR unused)
{
    TOUCH();
}

NOINLINE void WINAPI pooled(PTP_CALLBACK_INSTANCE instance, void *context, PTP_WORK work)
{
    TOUCH();
}

NOINLINE void WINAPI released(void *value)
{
    TOUCH();
}

NOINLINE DWORD WINAPI worker(void *unused)
{
    return FlsSetValue(slot, &slot);
}

NOINLINE void waits(void)
{
    CHECK(SleepEx(INFINITE, TRUE) == WAIT_IO_COMPLETION);
}

int main(void)
{
    for (int i = 0; i < 2; i++)
        QueueUserAPC(queued, GetCurrentThread(), 0);
    waits();
    STRETCH();
    PTP_WORK work = CreateThreadpoolWork(pooled, NULL, NULL);
    for (int i = 0; i < 5; i++)
        SubmitThreadpoolWork(work);
    WaitForThreadpoolWorkCallbacks(work, FALSE);
    slot = FlsAlloc(released);
    join_thread(start_thread(worker, NULL));
    after();
}
