// expect: main { leaf:2 }
// absent: hidden
// holds: main
#include "tiny.h"

#include <weft.h>

LEAF(leaf)

WEFT_NO_PROFILE void hidden(void)
{
    leaf();
    STRETCH();
    leaf();
    TOUCH();
}

int main(void)
{
    hidden();
}
