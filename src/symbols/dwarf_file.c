#include "symbols/dwarf_file.h"

#include "binary/debug_section.h"
#include "os/pages.h"
#include "os/thread.h"

struct unpacking {
    struct dwarf_file *file;
    struct {
        enum dwarf_section id;
        struct debug_section section;
    } jobs[DWARF_SECTION_COUNT];
    size_t count;
};

static void unpack(void *context, size_t index, size_t)
{
    struct unpacking *unpacking = context;
    struct debug_section section = unpacking->jobs[index].section;
    enum dwarf_section id = unpacking->jobs[index].id;
    uint8_t *pages = os_allocate_pages(section.size);
    unpacking->file->unpacked[id] = (struct span){pages, section.size};
    if (pages && debug_section_unpack(section, pages))
        unpacking->file->dwarf.sections[id] = unpacking->file->unpacked[id];
    os_rest_mapped_pages(section.stored);
}

bool dwarf_file_init(struct dwarf_file *out, const struct symbol_file *file, bool is_split,
                     struct error *err)
{
    const struct binary *binary = &file->binary;
    *out = (struct dwarf_file){
        .dwarf = {.code_start = binary->code_start, .code_end = binary->code_end}};
    struct unpacking unpacking = {.file = out};
    for (enum dwarf_section id = 0; id < DWARF_SECTION_COUNT; id++) {
        struct debug_section section = debug_section_find(binary, id, is_split);
        if (section.packing == DEBUG_PLAIN) {
            out->dwarf.sections[id] = section.stored;
        } else if (section.size) {
            unpacking.jobs[unpacking.count].id = id;
            unpacking.jobs[unpacking.count++].section = section;
        }
    }
    os_parallel_for(unpacking.count, unpack, &unpacking);
    for (size_t i = 0; i < unpacking.count; i++)
        if (!out->dwarf.sections[unpacking.jobs[i].id].size)
            return error_set(err, "its compressed debug information cannot be unpacked");
    return true;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
    dwarf_deinit(&file->dwarf);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        os_free_pages(file->unpacked[i]);
    *file = (struct dwarf_file){};
}
