// expect: main { leaf }
#include "tiny.h"

#include <signal.h>

LEAF(leaf)

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    leaf();
}
