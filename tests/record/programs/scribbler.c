// Usage: scribbler SEED WORDS. Makes a snapshot and prints "ready". After a line of input it writes
// random words over the memory that it shares with the recorder, while it goes on working.
#include "threads.h"

#include <sys/mman.h>
#include <unistd.h>
#include <weft.h>

enum { PAGE = 4096 };

static uint32_t *pages[1 << 16];
static size_t page_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

LEAF(leaf)

NOINLINE void *work(void *unused)
{
    weft_task_begin("task");
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 10000; i++)
        leaf();
    usleep(100);
    pthread_mutex_unlock(&lock);
    weft_task_end();
    return NULL;
}

// Damage matters only on the pages that are in use.
static void find_pages(void)
{
    char line[500], *start, *end;
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);) {
        if (!strstr(line, "memfd:weft") || !strstr(line, " rw-s "))
            continue;
        sscanf(line, "%p-%p", &start, &end);
        for (unsigned char is_used; start < end; start += PAGE)
            if (mincore(start, PAGE, &is_used) == 0 && is_used)
                pages[page_count++] = (uint32_t *)start;
    }
    CHECK(page_count);
}

static void scribble(void)
{
    uint32_t *page = pages[random() % page_count], *word = page;
    for (int tries = random() % 2 ? 1 : 200; tries-- && (word == page || !*word);)
        word = &page[random() % (PAGE / 4)];
    uint32_t values[] = {0, 1, UINT32_MAX, random() % 64, *word + 1, mrand48()};
    *word = values[random() % 6];
}

int main(int argc, char **argv)
{
    enum { ROUNDS = 10 };
    srandom(atoi(argv[1]));
    run_threads(3, work);
    puts("ready");
    fflush(stdout);
    getchar();
    find_pages();
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = atoi(argv[2]) / ROUNDS; i > 0; i--)
            scribble();
        run_threads(3, work);
        weft_frame("frame");
    }
}
