// expect: main { use { library_up { library_leaf } library_work { library_leaf }
// expect: library_down { library_leaf } } }
// loads: library.c
#include "tiny.h"

#include <dlfcn.h>

NOINLINE void use(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    CHECK(library);
    ((void (*)(void))dlsym(library, "library_work"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    use(argv[1]);
}
