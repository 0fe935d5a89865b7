// Children are started directly, suspended, and through cmd.exe.
// expect: main:4 { in_child:3 after }
// output: 11 12 13
#include "windows_tiny.h"

LEAF(in_child)
LEAF(after)

int main(int argc, char **argv)
{
    if (argc > 1) {
        in_child();
        return atoi(argv[1]);
    }
    char self[MAX_PATH], through_shell[1000];
    GetModuleFileNameA(NULL, self, sizeof self);
    DWORD first = join_process(start_process(self, "11", 0));
    PROCESS_INFORMATION held = start_process(self, "12", CREATE_SUSPENDED);
    CHECK(ResumeThread(held.hThread) == 1);
    DWORD second = join_process(held);
    snprintf(through_shell, sizeof through_shell, "\"%s\" 13", self);
    int third = system(through_shell);
    after();
    printf("%lu %lu %d\n", first, second, third);
}
