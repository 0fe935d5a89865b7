// Two libraries take turns at one address.
// expect: main { use:6 { library_work:3 other_work:3 { other_leaf:6 } } }
// loads: library.c other_library.c
#include "tiny.h"

#include <dlfcn.h>

NOINLINE void use(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 3; i++) {
        use(argv[1], "library_work");
        use(argv[2], "other_work");
    }
}
