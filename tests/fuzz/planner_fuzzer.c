// Plans a module and builds its patches, which must fit their room and lie in the module's code.
#include "arch/patch.h"
#include "binary/binary.h"
#include "fuzzer.h"
#include "record/planning/planned_module.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static bool hooks_syscall(int32_t)
{
    return true;
}

static size_t write_hook(void *, struct code_buffer *out, const struct hook *)
{
    size_t start = out->bytes.count;
    vec_extend_to(&out->bytes, start + HOOK_MAX_BYTES);
    return start;
}

static bool is_in_code(const struct planned_module *module, const struct patch_edit *edit)
{
    for (size_t i = 0; i < module->code_segment_count; i++) {
        const struct planned_segment *code = &module->code_segments[i];
        if (edit->address - code->address < code->size)
            return edit->address + edit->size - code->address <= code->size;
    }
    return false;
}

static void build_patches(const struct planned_module *module)
{
    uint8_t *present = memory_zeroed(module->function_count, 1);
    uint8_t *wanted =
        memset(memory_zeroed(module->function_count, 1), PATCH_FULL, module->function_count);
    bool *untouchable = memory_zeroed(module->function_count, sizeof *untouchable);
    planned_module_settle_modes(module, untouchable, wanted);
    struct patch_request request = {module->plan,  0,          present, wanted, hooks_syscall,
                                    hooks_syscall, write_hook, nullptr};
    struct patch patch = {};
    patch_build(&request, module->end_address, &patch);
    if (patch.trampolines.bytes.count > patch_trampoline_bytes(&request))
        abort();
    vec_each (edit, &patch.edits)
        if (!is_in_code(module, edit) ||
            (edit > patch.edits.items && edit[-1].address + edit[-1].size > edit->address))
            abort();
    struct buffer unwind_data = {};
    if (module->is_pe && !module->is_32_bit)
        planned_module_unwind_table(
            module, 0, &patch, module->end_address + patch.trampolines.bytes.count, &unwind_data);
    vec_free(&unwind_data);
    patch_free(&patch);
    free(untouchable);
    free(wanted);
    free(present);
}

// Planning never touches the memory that it reserves for the gaps, but the sanitizer does.
static bool has_wide_gaps(struct span bytes)
{
    enum { WIDEST = 16 << 20 };
    struct binary binary;
    struct error err;
    uint64_t start = UINT64_MAX, end = 0;
    bool is_read = binary_init(&binary, bytes, &err);
    for (size_t i = 0; is_read && i < binary.elf.segment_count; i++) {
        const struct elf_segment *segment = &binary.elf.segments[i];
        if (segment->type == ELF_SEGMENT_LOAD) {
            start = min_u64(start, segment->address);
            end = max_u64(end, segment->address + segment->memory_size);
        }
    }
    for (size_t i = 0; is_read && i < binary.pe.section_count; i++) {
        start = 0;
        end = max_u64(end, (uint64_t)binary.pe.sections[i].rva + binary.pe.sections[i].memory_size);
    }
    binary_deinit(&binary);
    return end > start && end - start > WIDEST;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (has_wide_gaps((struct span){data, size}))
        return -1;
    char path[32];
    struct error err;
    int file = memfd_create("module", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("WEFT_CACHE_DIR", "/dev/null/none", true);
    struct planned_module *module =
        write(file, data, size) >= 0 ? planned_module_open(path, "/fuzzed", &err) : nullptr;
    if (module && module->function_count)
        build_patches(module);
    planned_module_close(module);
    close(file);
    return 0;
}
