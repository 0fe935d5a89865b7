// The places in an ELF file's code that its data, its loader or a debugger knows about.
#pragma once

#include "arch/code_image.h"
#include "binary/elf.h"

// Fills in the image's pointers, entries and fixed bytes.
void elf_find_addresses(struct code_image *image, const struct elf *elf);
