#include "os/library.h"

#include <dlfcn.h>
#include <stdio.h>

struct os_library *os_library_load(const char *name, unsigned version, struct error *err)
{
    char file[64];
    snprintf(file, sizeof file, "lib%s.so.%u", name, version);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        error_set(err, "%s", dlerror());
    return library;
}

os_function *os_library_function(struct os_library *library, const char *name)
{
    return (os_function *)dlsym(library, name);
}
