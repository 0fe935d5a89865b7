// expect: earliest { leaf } early { leaf } main { leaf } on_exit_call { leaf } late { leaf }
// windows: early { leaf } main { leaf } on_exit_call { leaf } late { leaf }
#include "tiny.h"

LEAF(leaf)

NOINLINE void earliest(void)
{
    leaf();
}

__attribute__((section(".preinit_array"), used)) static void (*preinit)(void) = earliest;

__attribute__((constructor)) NOINLINE void early(void)
{
    leaf();
}

__attribute__((destructor)) NOINLINE void late(void)
{
    leaf();
}

NOINLINE void on_exit_call(void)
{
    leaf();
}

int main(void)
{
    atexit(on_exit_call);
    leaf();
}
