// WinMain is the first instruction of the program, and starts and ends its own runtime.
// expect: WinMain { leaf:2 start_runtime { constructed { leaf } } work { say } end_runtime }
// flags: -nostdlib -mwindows -Wl,--entry=WinMain -lkernel32
// output: hello
// status: 5
// holds: WinMain
#include "windows_tiny.h"

static HANDLE heap;

LEAF(leaf)

NOINLINE void constructed(void)
{
    leaf();
}

static void (*volatile constructors[])(void) = {constructed};

NOINLINE void start_runtime(void)
{
    heap = HeapCreate(0, 0, 0);
    constructors[0]();
}

NOINLINE void end_runtime(void)
{
    HeapDestroy(heap);
}

NOINLINE void say(const char *text)
{
    DWORD written;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, lstrlenA(text), &written, NULL);
}

NOINLINE void work(void)
{
    say(lstrcpyA(HeapAlloc(heap, 0, 16), "hello\n"));
}

NOINLINE int begin(void) __asm__("WinMain");

int begin(void)
{
    STRETCH();
    leaf();
    start_runtime();
    work();
    end_runtime();
    leaf();
    ExitProcess(5);
}
