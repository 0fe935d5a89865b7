// Functions of system libraries have names when the program imports them.
// expect: main { sort { qsort { compare:* } } allocate:7 { malloc:7 } }
// calls: free:*
// not: static windows
// flags: -fno-builtin
#include "tiny.h"

NOINLINE int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

NOINLINE void sort(void)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare);
    CHECK(numbers[0] == 1);
}

NOINLINE void allocate(void)
{
    void *volatile block = malloc(100);
    free(block);
    TOUCH();
}

int main(void)
{
    sort();
    for (int i = 0; i < 7; i++)
        allocate();
}
