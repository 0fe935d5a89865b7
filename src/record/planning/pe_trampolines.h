// Unwind data for the trampolines of a 64-bit PE file.
#pragma once

#include "arch/patch.h"
#include "binary/pe.h"

// See planned_module_unwind_table.
uint32_t pe_write_unwind_table(const struct pe *pe, uint64_t load_bias, const struct patch *patch,
                               uint64_t address, struct buffer *out);
