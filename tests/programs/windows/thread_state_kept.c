// The last error and every TLS slot that the program is given are its own.
// expect: main { fail:300000 }
// optional: fail
#include "windows_tiny.h"

enum { SLOTS = 200 };

NOINLINE void fail(DWORD code)
{
    SetLastError(code);
}

int main(void)
{
    DWORD slots[SLOTS];
    for (int i = 0; i < SLOTS; i++) {
        slots[i] = TlsAlloc();
        CHECK(!TlsGetValue(slots[i]) && TlsSetValue(slots[i], &slots[i]));
    }
    for (DWORD i = 0; i < 300000; i++) {
        fail(i);
        CHECK(GetLastError() == i);
    }
    for (int i = 0; i < SLOTS; i++)
        CHECK(TlsGetValue(slots[i]) == &slots[i]);
}
