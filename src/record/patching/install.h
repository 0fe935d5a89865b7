// Writes one module's trampolines and edits into a process.
#pragma once

#include "record/patching/module.h"

struct installation {
    struct module *module;
    uint64_t load_bias;
    const uint8_t *present_modes, *wanted_modes;
    bool is_in_use; // Threads may be inside the module.
};

// Zero when there is nothing to write.
uint64_t install_area_bytes(const struct installation *installation);

// Fills in the rest of `area`, which the process has mapped. `runtime` is the runtime's address.
bool install_patches(const struct installation *installation, struct host_process *process,
                     uint64_t runtime, struct live_area *area);

// For hooks that are written elsewhere, in the area that starts at `area`.
struct hook_runtime install_describe_runtime(uint64_t area, bool is_32_bit);
bool install_thunks(struct host_process *process, uint64_t area, uint64_t runtime, bool is_32_bit);

// A jump to anywhere in the process.
void install_write_jump(struct code_buffer *out, uint64_t target);

const struct live_runtime_header *runtime_header(bool is_32_bit);
