// The program has the descriptors, threads, children, signals and tracer that it has alone.
// expect: main { list:2 }
#include "children.h"

#include <dirent.h>
#include <signal.h>

extern char **environ;

NOINLINE void list(const char *path)
{
    int count = 0;
    for (DIR *folder = opendir(path); readdir(folder);)
        count++;
    printf("%s %d\n", path, count);
}

int main(void)
{
    list("/proc/self/fd");
    list("/proc/self/task");
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    char line[256];
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        if (strstr(line, "SigBlk") || strstr(line, "SigIgn") || strstr(line, "TracerPid") ||
            strstr(line, "Umask") || strstr(line, "Cpus_allowed:"))
            fputs(line, stdout);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%p %x\n", action.sa_handler, action.sa_flags);
    }
    int variables = 0;
    while (environ[variables])
        variables++;
    printf("%d variables\n", variables);
}
