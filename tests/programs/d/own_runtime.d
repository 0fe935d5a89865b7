// A C main calls D code before it starts the runtime and after it ends it.
// expect: main { leaf:2 constructed { leaf } allocate { leaf } }
// record: --skip *hidden*
// absent: hidden
import core.runtime : rt_init, rt_term;

__gshared int calls;
__gshared int[] numbers;

pragma(inline, false) void leaf()
{
    calls += 1000;
}

pragma(inline, false) void constructed()
{
    leaf();
    calls++;
}

shared static this()
{
    constructed();
}

pragma(inline, false) void hidden()
{
    numbers = new int[100];
    leaf();
}

pragma(inline, false) void allocate()
{
    hidden();
    calls += 2;
}

extern (C) int main()
{
    leaf();
    rt_init();
    allocate();
    rt_term();
    leaf();
    return calls != 4003;
}
