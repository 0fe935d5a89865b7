// The input is a binary. It serves as its own supplement, and may hold its own .dwo sections.
#include "binary/debug_section.h"
#include "binary/dwarf.h"
#include "symbol_checks.h"

// Each section gets a block of its own, so that the sanitizer sees a read past its end.
static struct dwarf copy_sections(const struct binary *binary, bool is_split)
{
    struct dwarf dwarf = {.code_start = binary->code_start, .code_end = binary->code_end};
    for (enum dwarf_section id = 0; id < DWARF_SECTION_COUNT; id++) {
        struct span stored = debug_section_find(binary, id, is_split).stored;
        if (stored.size)
            dwarf.sections[id] = (struct span){
                memcpy(memory_resize(nullptr, stored.size, 1), stored.data, stored.size),
                stored.size};
    }
    return dwarf;
}

static void free_sections(struct dwarf *dwarf)
{
    dwarf_deinit(dwarf);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        free((void *)dwarf->sections[i].data);
}

static void read_units(struct dwarf *dwarf, const struct dwarf *split)
{
    struct error err;
    struct line_ranges ranges = {};
    struct line_boundaries boundaries = {};
    dwarf_init(dwarf, &ranges, &err);
    line_ranges_flatten(&ranges, &boundaries);
    struct dwarf_scratch *scratch = dwarf_scratch_new();
    struct line_builder builder = {};
    vec_each (unit, &dwarf->units) {
        bool is_split = unit->split_name && dwarf_has_split_unit(split, unit);
        dwarf_read_unit(unit, is_split ? split : nullptr, scratch, &builder, &err);
        check_lines(&builder);
    }
    line_builder_free(&builder);
    dwarf_scratch_free(scratch);
    vec_free(&boundaries);
    vec_free(&ranges);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct binary binary;
    struct error err;
    if (binary_init(&binary, (struct span){data, size}, &err)) {
        struct dwarf dwarf = copy_sections(&binary, false), split = copy_sections(&binary, true);
        dwarf.supplement = &dwarf;
        read_units(&dwarf, &split);
        free_sections(&dwarf);
        free_sections(&split);
    }
    binary_deinit(&binary);
    return 0;
}
