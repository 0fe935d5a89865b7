// A DLL that is mapped only to be read must stay as it is in its file, and load later all the same.
// expect: main { dll_attached dll_work dll_detached }
// loads: dll_main.c
#include "windows_tiny.h"

int main(int argc, char **argv)
{
    const DWORD ways[] = {LOAD_LIBRARY_AS_DATAFILE, LOAD_LIBRARY_AS_IMAGE_RESOURCE};
    for (int i = 0; i < 2; i++)
        CHECK(FreeLibrary(LoadLibraryExA(argv[1], NULL, ways[i])));
    HMODULE library = LoadLibraryA(argv[1]);
    ((void (*)(void))GetProcAddress(library, "dll_work"))();
    CHECK(FreeLibrary(library));
}
