// A little of everything that the viewer shows: threads, a contended lock, fibers, tasks, frames,
// snapshots, and names that would be markup if they were not kept as text.
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>
#include <weft.h>

#define NOINLINE __attribute__((noinline, noclone))
#define MARKUP "</script><img src=x onerror=alert(1)>"

enum { CLERKS = 3, FRAMES = 8, SLOW_FRAME = 5 };

static pthread_mutex_t till = PTHREAD_MUTEX_INITIALIZER;
static ucontext_t scheduler, stocker;
static volatile unsigned long sink;

static NOINLINE void count_coins(long thousands) // The viewer's test looks for this comment.
{
    for (long i = 0; i < thousands * 1000; i++)
        sink += (unsigned long)i;
}

static NOINLINE void scan_item(void)
{
    sink++;
}

static NOINLINE void print_label(void) __asm__("\"" MARKUP "\"");
static NOINLINE void print_label(void)
{
    count_coins(300);
    sink++;
}

static NOINLINE void pause_ms(long ms)
{
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
    sink++;
}

static NOINLINE void pay(void)
{
    pthread_mutex_lock(&till);
    pause_ms(12);
    count_coins(500);
    pthread_mutex_unlock(&till);
    sink++;
}

static NOINLINE void *clerk(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (int customer = 0; customer < 8; customer++) {
        weft_task_begin(customer % 2 ? "checkout" : "task" MARKUP);
        for (int item = 0; item < 1000; item++)
            scan_item();
        print_label();
        pay();
        weft_task_end();
    }
    return NULL;
}

static NOINLINE void restock(void)
{
    for (;;) {
        count_coins(10000);
        swapcontext(&stocker, &scheduler);
    }
}

static NOINLINE void take_inventory(void)
{
    count_coins(40000);
    pause_ms(60);
    sink++;
}

static NOINLINE void serve_customers(void)
{
    static char *const names[CLERKS] = {"clerk-1", "clerk-2", "<img src=x>"};
    pthread_t clerks[CLERKS];
    for (int i = 0; i < CLERKS; i++)
        pthread_create(&clerks[i], NULL, clerk, names[i]);
    for (int i = 0; i < CLERKS; i++)
        pthread_join(clerks[i], NULL);
}

static NOINLINE void close_shop(void)
{
    static char stack[1 << 16];
    getcontext(&stocker);
    stocker.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&stocker, restock, 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        weft_frame("round");
        swapcontext(&scheduler, &stocker);
        pause_ms(10);
        if (frame == SLOW_FRAME)
            take_inventory();
    }
    weft_frame("round");
}

// With an argument, it scans 1,000 items for each line that it reads, and echoes the line.
int main(int argc, char **argv)
{
    (void)argv;
    for (char line[80]; argc > 1 && fgets(line, sizeof line, stdin);) {
        for (int item = 0; item < 1000; item++)
            scan_item();
        fputs(line, stdout);
        fflush(stdout);
    }
    if (argc > 1)
        return 0;
    weft_name(&till, "till" MARKUP);
    serve_customers();
    weft_snapshot();
    close_shop();
    return 0;
}
