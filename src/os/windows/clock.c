#include "os/clock.h"

#include "os/windows/win32.h"

uint64_t os_monotonic_ns(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)now.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * NS_PER_S + ticks % per_second * NS_PER_S / per_second;
}

uint64_t win32_unix_ns(FILETIME time)
{
    const uint64_t unix_epoch = UINT64_C(116444736000000000);
    uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return ticks < unix_epoch ? 0 : (ticks - unix_epoch) * 100;
}

uint64_t os_unix_time_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return win32_unix_ns(now);
}

// Sleep would round up to the system's tick, which is 16 ms by default.
void os_sleep_ns(uint64_t ns)
{
    enum { HIGH_RESOLUTION = 2 }; // mingw lacks CREATE_WAITABLE_TIMER_HIGH_RESOLUTION.
    HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)((ns + 99) / 100)};
    SetWaitableTimer(timer, &from_now, 0, nullptr, nullptr, FALSE);
    WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
}
