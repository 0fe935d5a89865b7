// calls: malloc:* take:* worker:4 use:4000
// flags: -fno-builtin
// not: static windows
#include "threads.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(16) char heap[1 << 24];
static size_t used;
static _Atomic int mallocs;

NOINLINE void *take(size_t size)
{
    pthread_mutex_lock(&lock);
    void *block = heap + used;
    used += (size + 15) & ~(size_t)15;
    pthread_mutex_unlock(&lock);
    return block;
}

NOINLINE void *malloc(size_t size)
{
    mallocs++;
    return take(size);
}

NOINLINE void *calloc(size_t count, size_t size)
{
    return take(count * size);
}

NOINLINE void *realloc(void *old, size_t size)
{
    return old ? memmove(take(size), old, size) : take(size);
}

NOINLINE void free(void *block)
{
    TOUCH();
}

NOINLINE void use(void)
{
    free(strdup("text"));
}

NOINLINE void *worker(void *argument)
{
    for (int i = 0; i < 1000; i++)
        use();
    return NULL;
}

int main(void)
{
    run_threads(4, worker);
    COUNTED("malloc:%d", mallocs + 1); // And stdio's buffer.
}
