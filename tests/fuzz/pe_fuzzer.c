#include "binary/pe.h"
#include "symbol_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pe pe;
    struct error err;
    if (!pe_init(&pe, (struct span){data, size}, &err))
        return 0;
    for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++) {
        struct name_builder builder = {};
        check_names(pe_read_names(&pe, kind, &builder), &builder);
    }
    fuzz_touch(pe.pdb_path);
    pe_section_view(&pe, ".debug_info");
    pe_deinit(&pe);
    return 0;
}
