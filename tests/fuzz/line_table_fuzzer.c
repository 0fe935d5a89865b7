// A packed unit, as a cache entry that is too large for a checksum might hold it.
#include "binary/line_table.h"
#include "symbol_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t pool[] = "\0main\0main.c";
    struct line_table table = {{data, size}, {pool, sizeof pool}};
    for (uint64_t address = 0x1000; address < 0x1010; address++)
        check_place(table, address);
    return 0;
}
