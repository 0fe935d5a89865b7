// expect: main worker { middle { leave } }
// not: windows
// calls: cleanup destructor
#include "threads.h"

static pthread_key_t key;

NOINLINE void cleanup(void *argument)
{
    puts("cleanup");
}

NOINLINE void destructor(void *value)
{
    puts("destructor");
}

NOINLINE void leave(void)
{
    pthread_exit(&key);
}

NOINLINE void middle(void)
{
    pthread_cleanup_push(cleanup, NULL);
    leave();
    pthread_cleanup_pop(0);
}

NOINLINE void *worker(void *argument)
{
    pthread_setspecific(key, &key);
    middle();
    return NULL;
}

int main(void)
{
    pthread_key_create(&key, destructor);
    CHECK(join_thread(start_thread(worker, NULL)) == &key);
}
