// Four tellers share a ledger, and an auditor keeps it locked while it files a slow report.
//
//   cc -O2 -pthread contended_lock.c -o bank && weft record ./bank && weft report --view waits
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { TELLERS = 4, DEPOSITS = 200, AUDITS = 20 };

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static long balance;

NOINLINE static void deposit(long amount)
{
    pthread_mutex_lock(&ledger_lock);
    balance += amount;
    pthread_mutex_unlock(&ledger_lock);
}

static void *teller(void *unused)
{
    for (int i = 0; i < DEPOSITS; i++) {
        deposit(5);
        usleep(200);
    }
    return unused;
}

NOINLINE static void file_report(void)
{
    usleep(10000);
}

// The remedy is to copy the balance, unlock, and only then file the report.
NOINLINE static void audit(void)
{
    pthread_mutex_lock(&ledger_lock);
    file_report();
    pthread_mutex_unlock(&ledger_lock);
}

int main(void)
{
    pthread_t tellers[TELLERS];
    for (int i = 0; i < TELLERS; i++)
        pthread_create(&tellers[i], NULL, teller, NULL);
    for (int i = 0; i < AUDITS; i++) {
        audit();
        usleep(2000);
    }
    for (int i = 0; i < TELLERS; i++)
        pthread_join(tellers[i], NULL);
    printf("balance %ld\n", balance);
    return 0;
}
