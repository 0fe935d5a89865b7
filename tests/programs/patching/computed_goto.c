// expect: main { interpret:2 { emit:4 } }
// output: 12
#include "tiny.h"

LEAF(emit)

NOINLINE int interpret(const volatile char *code)
{
    static void *const labels[] = {&&stop, &&add, &&twice, &&print};
    int value = 0;
    goto *labels[(unsigned char)*code++];
add:
    value++;
    goto *labels[(unsigned char)*code++];
twice:
    value *= 2;
    goto *labels[(unsigned char)*code++];
print:
    emit();
    goto *labels[(unsigned char)*code++];
stop:
    return value;
}

int main(void)
{
    printf("%d\n", interpret("\1\2\3\1\2\3") + interpret("\1\1\1\3\2\3"));
}
