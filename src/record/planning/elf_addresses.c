#include "record/planning/elf_addresses.h"

#include "binary/elf_relocations.h"
#include "record/planning/module_format.h"

enum { DYNAMIC_INIT = 12, DYNAMIC_FINI = 13 };
enum { SECTION_INIT_ARRAY = 14, SECTION_PREINIT_ARRAY = 16 };

struct pointer_search {
    struct code_image *image;
    const struct elf_section *sequences;
    VEC(const struct elf_section *) function_arrays; // Constructors and destructors.
};

// The kernel restarts such a sequence only if the thread is preempted between its two addresses.
// `place` is that of start_ip in a struct rseq_cs, which its length follows.
static void add_restartable_sequence(struct code_image *image, uint64_t place, uint64_t start)
{
    enum { MAX_BYTES = 1024 };
    struct cursor in = cursor_at(code_image_bytes(image, code_image_address(image, place)), 8);
    uint64_t size = min_u64(cursor_u64(&in), MAX_BYTES);
    for (uint64_t i = 0; i < size && image->fixed.count < image->size; i++)
        image_add_if_code(image, &image->fixed, start + i);
}

static void add_pointer(void *context, uint64_t place, uint64_t value)
{
    struct pointer_search *search = context;
    enum { SEQUENCE_SIZE = 32, SEQUENCE_START = 8 };
    const struct elf_section *sequences = search->sequences;
    if (sequences && place - sequences->address < sequences->size &&
        place % SEQUENCE_SIZE == SEQUENCE_START)
        add_restartable_sequence(search->image, place, value);
    address_list *list = &search->image->pointers;
    vec_each (array, &search->function_arrays)
        if (place - (*array)->address < (*array)->size)
            list = &search->image->entries;
    image_add_if_code(search->image, list, value);
}

// A debugger or tracer puts a breakpoint on a probe, expecting the no-op that the file has there.
static void add_probes(struct code_image *image, const struct elf *elf)
{
    struct cursor in = cursor_at(elf_section_view(elf, elf_find_section(elf, ".note.stapsdt")), 0);
    for (struct elf_note note; elf_next_note(&in, 4, &note);) {
        struct cursor probe = cursor_at(note.body, 0);
        image_add_if_code(image, &image->fixed, cursor_u64(&probe));
    }
}

void elf_find_addresses(struct code_image *image, const struct elf *elf)
{
    enum { MAX_ARRAYS = 8 };
    struct pointer_search search = {image, elf_find_section(elf, "__rseq_cs"), {}};
    for (size_t i = 0; i < elf->section_count && search.function_arrays.count < MAX_ARRAYS; i++)
        if (elf->sections[i].type >= SECTION_INIT_ARRAY &&
            elf->sections[i].type <= SECTION_PREINIT_ARRAY)
            vec_push(&search.function_arrays, &elf->sections[i]);
    if (image->is_position_dependent)
        image_scan_for_pointers(image, add_pointer, &search);
    else
        elf_visit_relocated_pointers(elf, add_pointer, &search);
    vec_free(&search.function_arrays);
    add_probes(image, elf);

    image_add_if_code(image, &image->entries, elf->entry_address);
    for (uint64_t tag = DYNAMIC_INIT, address; tag <= DYNAMIC_FINI; tag++)
        if (elf_find_dynamic(elf, tag, &address))
            image_add_if_code(image, &image->entries, address);
}
