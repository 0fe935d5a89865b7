// expect: library_up { library_leaf } main { library_work { library_leaf } }
// expect: library_down { library_leaf }
// links: library.c
#include "tiny.h"

void library_work(void);

int main(void)
{
    library_work();
}
