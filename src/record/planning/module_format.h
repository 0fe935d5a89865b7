// What differs between the formats of binaries.
#pragma once

#include "arch/code_image.h"
#include "record/planning/code_symbols.h"
#include "record/planning/planned_module.h"
#include "symbols/symbol_file.h"

struct module_file {
    struct planned_module module;
    struct binary binary;
    struct code_image image;
    VEC(struct planned_segment) code_segments;
    struct planned_segment no_profile;
};

struct module_format {
    // Reads only headers. Fills in the image's bounds and regions, the segments, and the module's
    // interpreter, addresses and refusal. The message says what the file is, without its name.
    bool (*open)(struct module_file *file, struct error *err);
    // Fills in the symbols, and what else planning needs of the image. `names` is the binary
    // itself, or a separate file with its symbols.
    void (*describe)(struct module_file *file, const struct symbol_file *names,
                     struct code_symbols *symbols);
};

extern const struct module_format elf_format, pe_format;

#define GO_REFUSAL                                                                                 \
    "it is written in Go, whose runtime moves stacks and inspects return addresses; use Go's own " \
    "profiler, pprof"

// Adds what is inside the image. `bytes` may be empty.
void module_file_add_region(struct module_file *file, uint64_t address, struct span bytes,
                            enum code_region_kind kind);

// Sorts the regions, and drops those that overlap others.
void module_file_settle_regions(struct module_file *file);

// Appends the address, as the image has it, if it is one in code.
void image_add_if_code(const struct code_image *image, address_list *list, uint64_t linked);

// Visits each aligned word that could be an address in the image, for lack of relocations.
void image_scan_for_pointers(const struct code_image *image,
                             void (*visit)(void *context, uint64_t place, uint64_t value),
                             void *context);
