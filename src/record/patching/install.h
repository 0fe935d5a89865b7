// Writes one module's trampolines and edits into a process.
#pragma once

#include "record/patching/module.h"

struct installation {
    struct module *module;
    uint64_t load_bias;
    const uint8_t *present_modes, *wanted_modes;
};

// Zero when there is nothing to write.
uint64_t install_area_bytes(const struct installation *installation);

// Fills in the rest of `area`, which the process has mapped. `runtime` is the runtime's address.
bool install_patches(const struct installation *installation, struct host_process *process,
                     uint64_t runtime, struct live_area *area);

// The runtime's image, to be copied into a process.
struct span runtime_image(void);
const struct live_runtime_header *runtime_header(void);
