// expect: main { parse:2 after }
// holds: main
// output: 46
#include "tiny.h"

LEAF(after)

NOINLINE long parse(const char *text)
{
    TOUCH();
    return strtol(text, NULL, 10);
}

int main(void)
{
    long sum = parse("12") + parse("34");
    STRETCH();
    after();
    printf("%ld\n", sum);
}
