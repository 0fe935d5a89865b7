// expect: main { leaf }
// absent: Quiet::work
#include "tiny.h"

#include <weft.h>

LEAF(leaf)

struct Quiet {
    void work();
};

WEFT_NO_PROFILE void Quiet::work()
{
    leaf();
    TOUCH();
}

int main()
{
    Quiet().work();
}
