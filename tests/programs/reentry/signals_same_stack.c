// expect: main { after }
// holds: main
#include "signal_storm.h"

LEAF(after)

int main(void)
{
    storm(0);
    STRETCH();
    after();
}
