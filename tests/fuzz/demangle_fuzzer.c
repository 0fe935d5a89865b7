#include "fuzzer.h"
#include "symbols/demangle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    char *symbol = memory_zeroed(size + 1, 1);
    memcpy(symbol, data, size);
    fuzz_touch(demangle(&arena, symbol));
    fuzz_touch(demangle_short(&arena, symbol));
    free(symbol);
    arena_free(&arena);
    return 0;
}
