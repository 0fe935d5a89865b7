// A failed exec, then one with no environment.
// expect: main:2 { become:2 survived replaced }
// status: 9
#include "children.h"

LEAF(survived)
LEAF(replaced)

NOINLINE void become(char *path)
{
    execve(path, (char *[]){path, "again", NULL}, (char *[]){NULL});
    CHECK(errno == ENOENT);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        CHECK(!environ[0]);
        replaced();
        return 9;
    }
    become("./missing");
    survived();
    become(argv[0]);
}
