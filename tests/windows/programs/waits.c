// A thread blocks in each way in turn. Prints each name, with the least and the most nanoseconds.
#include "windows/windows_tiny.h"

enum { HOLD_MS = 80 };

CRITICAL_SECTION the_section;
SRWLOCK the_srwlock;
CONDITION_VARIABLE the_condition;
volatile LONG the_word;
static HANDLE events[2], mutex, semaphore, port, pipe_in, pipe_out, is_ready;
static DWORD waiter_id, count;
static MSG message;

// NAME, what the releaser does first, how the waiter blocks, and how it is released.
#define KINDS(each)                                                                                \
    each(section, EnterCriticalSection(&the_section), EnterCriticalSection(&the_section),          \
         LeaveCriticalSection(&the_section));                                                      \
    each(srwlock, AcquireSRWLockExclusive(&the_srwlock), AcquireSRWLockShared(&the_srwlock),       \
         ReleaseSRWLockExclusive(&the_srwlock));                                                   \
    each(condition, , wait_for_condition(), WakeAllConditionVariable(&the_condition));             \
    each(address, , WaitOnAddress(&the_word, &(LONG){0}, sizeof(LONG), INFINITE),                  \
         (the_word = 1, WakeByAddressAll((void *)&the_word)));                                     \
    each(event, , WaitForSingleObject(events[0], INFINITE), SetEvent(events[0]));                  \
    each(mutex, WaitForSingleObject(mutex, 0), WaitForSingleObject(mutex, INFINITE),               \
         ReleaseMutex(mutex));                                                                     \
    each(semaphore, , WaitForSingleObject(semaphore, INFINITE),                                    \
         ReleaseSemaphore(semaphore, 1, NULL));                                                    \
    each(multiple, , WaitForMultipleObjects(2, events, FALSE, INFINITE), SetEvent(events[1]));     \
    each(message, , GetMessageA(&message, NULL, 0, 0),                                             \
         PostThreadMessageA(waiter_id, WM_USER, 0, 0));                                            \
    each(port, ,                                                                                   \
         GetQueuedCompletionStatus(port, &count, &(ULONG_PTR){0}, &(OVERLAPPED *){0}, INFINITE),   \
         PostQueuedCompletionStatus(port, 0, 0, NULL));                                            \
    each(read, , ReadFile(pipe_in, &(char){0}, 1, &count, NULL),                                   \
         WriteFile(pipe_out, "x", 1, &(DWORD){0}, NULL));                                          \
    each(sleep, , Sleep(3 * HOLD_MS), )

INLINE void wait_for_condition(void)
{
    static SRWLOCK lock;
    AcquireSRWLockExclusive(&lock);
    SleepConditionVariableSRW(&the_condition, &lock, INFINITE, 0);
}

INLINE int64_t now_ns(void)
{
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return ticks.QuadPart * (1000000000 / frequency.QuadPart);
}

#define DEFINE(name, prepare, block, release)                                                      \
    NOINLINE void blocks_on_##name(void)                                                           \
    {                                                                                              \
        block;                                                                                     \
        TOUCH();                                                                                   \
    }                                                                                              \
    NOINLINE void releases_##name(void)                                                            \
    {                                                                                              \
        release;                                                                                   \
        TOUCH();                                                                                   \
    }
KINDS(DEFINE);

static int64_t waited_ns;

NOINLINE DWORD WINAPI waiter(void *blocks)
{
    PeekMessageA(&message, NULL, 0, 0, PM_NOREMOVE);
    waiter_id = GetCurrentThreadId();
    SetEvent(is_ready);
    int64_t start_ns = now_ns();
    ((void (*)(void))blocks)();
    waited_ns = now_ns() - start_ns;
    return 0;
}

// The first sleep is the waiter's time to get there.
static void run(const char *name, void (*blocks)(void), void (*releases)(void))
{
    HANDLE thread = start_thread(waiter, blocks);
    WaitForSingleObject(is_ready, INFINITE);
    Sleep(HOLD_MS);
    Sleep(HOLD_MS);
    releases();
    join_thread(thread);
    printf("%s %d %lld\n", name, HOLD_MS * 1000000, (long long)waited_ns);
}

int main(void)
{
    InitializeCriticalSection(&the_section);
    is_ready = CreateEventA(NULL, FALSE, FALSE, NULL);
    for (int i = 0; i < 2; i++)
        events[i] = CreateEventA(NULL, FALSE, FALSE, NULL);
    mutex = CreateMutexA(NULL, FALSE, NULL);
    semaphore = CreateSemaphoreA(NULL, 0, 1, NULL);
    port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
    CreatePipe(&pipe_in, &pipe_out, NULL, 0);
#define RUN(name, prepare, block, release)                                                         \
    prepare;                                                                                       \
    run(#name, blocks_on_##name, releases_##name)
    KINDS(RUN);
}
