// expect: main:4 { spawn:4 spawned:3 }
#include "children.h"

#include <spawn.h>

LEAF(spawned)

NOINLINE int spawn(char *path)
{
    pid_t child;
    int error = posix_spawn(&child, path, NULL, NULL, (char *[]){path, "again", NULL}, environ);
    return error ? -error : status_of(child);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        spawned();
        return 6;
    }
    for (int i = 0; i < 3; i++)
        CHECK(spawn(argv[0]) == 6);
    CHECK(spawn("./missing") == -ENOENT);
}
