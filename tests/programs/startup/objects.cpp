// expect: made gone:2 main worker { made }
#include "threads.h"

LEAF(made)
LEAF(gone)

struct Object {
    Object()
    {
        made();
    }
    ~Object()
    {
        gone();
    }
};

Object global;

NOINLINE void *worker(void *)
{
    thread_local Object local;
    return nullptr;
}

int main()
{
    run_threads(1, worker);
}
