#include "record/planning/elf_planning.h"

#include "base/table.h"
#include "os/heap.h"
#include "os/thread.h"
#include "record/planning/stored_plan.h"

static const char *machine_name(uint16_t machine)
{
    static const struct {
        uint16_t number;
        const char *name;
    } machines[] = {{ELF_MACHINE_386, "32-bit x86"},
                    {ELF_MACHINE_X86_64, "the x32 ABI"},
                    {8, "MIPS"},
                    {21, "PowerPC"},
                    {40, "32-bit Arm"},
                    {183, "64-bit Arm (AArch64)"},
                    {243, "RISC-V"},
                    {258, "LoongArch"}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == machine)
            return machines[i].name;
    return "another architecture";
}

bool elf_check_plannable(const struct elf *elf, struct error *err)
{
    if (elf->machine != ELF_MACHINE_X86_64 || elf->word_size != 8)
        return error_set(err, "it is built for %s, and weft records x86-64 programs",
                         machine_name(elf->machine));
    if (elf->type != ELF_TYPE_EXECUTABLE && elf->type != ELF_TYPE_SHARED)
        return error_set(err, "it is an object file or a core dump, not a program or a library");
    return true;
}

void elf_plan(struct buffer *stored, struct code_image *image, const struct elf *elf,
              const struct elf_symbols *table)
{
    struct code_symbols symbols = {0};
    elf_image_read_symbols(image, elf, table, &symbols);
    elf_image_describe(image, elf, &symbols);
    struct made_plan made;
    plan_make(&made, image, &(struct plan_workers){os_worker_count(), os_parallel_for});
    struct module_names names;
    module_names_init(&names, &made, &symbols);
    stored_plan_write(stored, &made, &names);
    module_names_deinit(&names);
    made_plan_free(&made);
    vec_free(&symbols.defined);
    vec_free(&symbols.imported);
    os_release_free_memory();
}

// A build id can be set by hand and survives editing, and a plan for other code would crash the
// program. So the code's hash is part of the key too.
void elf_plan_key(struct buffer *key, const struct code_image *image, const struct elf *elf,
                  const struct elf_symbols *table)
{
    struct span build_id = elf_build_id(elf);
    const uint64_t numbers[] = {elf->bytes.size, table->count, table->names.size,
                                hash_bytes(build_id.size ? build_id : elf->bytes)};
    buffer_text(key, plan_version);
    buffer_bytes(key, numbers, sizeof numbers);
    vec_each (region, &image->regions)
        if (build_id.size && region->kind == REGION_CODE)
            buffer_uint(key, hash_bytes(region->bytes), sizeof(uint64_t));
}
