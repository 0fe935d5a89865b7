#include "os/desktop.h"

#include "os/windows/win32.h"

#include <bcrypt.h>
#include <objbase.h>
#include <shellapi.h>

static HANDLE interrupted;

bool os_random_bytes(void *bytes, size_t size, struct error *err)
{
    NTSTATUS status = WIN32_LATE("bcrypt.dll", BCryptGenRandom)(nullptr, bytes, (ULONG)size,
                                                                BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    return BCRYPT_SUCCESS(status) ||
           error_set(err, "cannot get random bytes: Windows status %#lx", (unsigned long)status);
}

bool os_open_in_browser(const char *url)
{
    struct arena scratch = {};
    const wchar_t *browser = _wgetenv(L"BROWSER");
    bool is_chosen = browser && *browser;
    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request,
        .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        .lpFile = is_chosen ? browser : win32_wide(&scratch, url),
        .lpParameters = is_chosen ? win32_wide(&scratch, url) : nullptr,
        .nShow = SW_SHOWNORMAL,
    };
    // The shell may hand the request to a COM object.
    WIN32_LATE("ole32.dll", CoInitializeEx)(nullptr, COINIT_APARTMENTTHREADED);
    bool is_started = WIN32_LATE("shell32.dll", ShellExecuteExW)(&request);
    arena_free(&scratch);
    return is_started;
}

static BOOL note_interrupt(DWORD)
{
    return SetEvent(interrupted);
}

void os_defer_interrupts(void)
{
    interrupted = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

void os_wait_for_interrupt(void)
{
    WaitForSingleObject(interrupted, INFINITE);
}
