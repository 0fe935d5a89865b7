#include "binary/debug_section.h"
#include "binary/elf_names.h"
#include "symbol_checks.h"

static void read_all_names(const struct elf *elf)
{
    for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++) {
        struct name_builder builder = {};
        check_names(elf_read_names(elf, kind, &builder), &builder);
    }
}

static void unpack(const struct binary *binary)
{
    struct debug_section section = debug_section_find(binary, DWARF_INFO, false);
    if (section.packing != DEBUG_PLAIN && section.size) {
        uint8_t *bytes = memory_resize(nullptr, section.size, 1);
        debug_section_unpack(section, bytes);
        free(bytes);
    }
    struct buffer mini = {};
    struct error err;
    struct elf elf;
    if (debug_unpack_mini(&binary->elf, &mini, &err) && elf_init(&elf, buffer_view(&mini), &err)) {
        read_all_names(&elf);
        elf_deinit(&elf);
    }
    vec_free(&mini);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct binary binary;
    struct error err;
    if (binary_init(&binary, (struct span){data, size}, &err)) {
        read_all_names(&binary.elf);
        unpack(&binary);
        fuzz_touch(elf_interpreter(&binary.elf));
        fuzz_touch(debug_link_read(binary_section_view(&binary, ".gnu_debuglink")).name);
        fuzz_touch(debug_supplement_of(&binary).path);
    }
    binary_deinit(&binary);
    return 0;
}
