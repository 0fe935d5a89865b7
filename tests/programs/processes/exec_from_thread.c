// expect: main:2 { replaced } worker
#include "children.h"
#include "threads.h"

#include <fcntl.h>

LEAF(replaced)

NOINLINE void *worker(void *path)
{
    fexecve(open(path, O_RDONLY), (char *[]){path, "again", NULL}, environ);
    abort();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        replaced();
    else
        join_thread(start_thread(worker, argv[0]));
}
