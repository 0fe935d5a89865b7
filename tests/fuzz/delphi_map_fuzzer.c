#include "binary/delphi_map_lines.h"
#include "symbol_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct pe_section code = {.rva = 0x1000, .memory_size = 0x100, .is_code = true};
    static const struct pe program = {
        .image_base = 0x400000, .entry_rva = 0x1000, .sections = &code, .section_count = 1};
    struct delphi_map map;
    if (!delphi_map_has_magic((struct span){data, size}))
        return 0;
    delphi_map_init(&map, (struct span){data, size});
    if (delphi_map_place(&map, &program)) {
        for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++) {
            struct name_builder builder = {};
            check_names(delphi_map_read_names(&map, kind, &builder), &builder);
        }
        struct delphi_lines lines;
        struct line_builder builder = {};
        delphi_lines_init(&lines, &map);
        for (size_t unit = 0; unit < lines.units.keys.count; unit++) {
            delphi_read_unit(&lines, unit, &builder);
            check_lines(&builder);
        }
        line_builder_free(&builder);
        delphi_lines_deinit(&lines);
    }
    delphi_map_deinit(&map);
    return 0;
}
