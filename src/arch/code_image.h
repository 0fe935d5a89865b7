// A module's code as the planner sees it, whatever the file's format. Here and throughout the
// planner an address is a 32-bit offset from `base`, and zero stands for none.
#pragma once

#include "arch/convention.h"

enum { CODE_IMAGE_MAX_SIZE = 0x70000000 }; // Trampolines must be in reach of all of it.

#define NO_INDEX UINT32_MAX

enum code_region_kind {
    REGION_DATA,
    REGION_CODE,
    REGION_IMPORT_STUBS,
};

struct code_region {
    uint32_t address;
    enum code_region_kind kind;
    struct span bytes;
};

enum code_range_flag {
    RANGE_NAMED = 1 << 0,
    RANGE_COLD = 1 << 1,        // Its name says that it is a part of some function.
    RANGE_NOT_CALLED = 1 << 2,  // Its unwind data starts with more than a return address.
    RANGE_OPEN_ENDED = 1 << 3,  // It has no size of its own, and so ends where the next one starts.
    RANGE_REARRANGED = 1 << 4,  // A binary optimizer has moved its blocks about.
    RANGE_UNTOUCHABLE = 1 << 5, // The program copies or inspects this code.
    RANGE_DOUBTFUL = 1 << 6,    // The planner found it, by its address being taken.
    RANGE_DESCRIBED = 1 << 7,   // By unwind data, an export or a name: it is no import's stub.
    // The system may resume it anywhere between its prologue and an epilogue, and finds the
    // handler for a fault by the fault's address.
    RANGE_HAS_HANDLER = 1 << 8,
    RANGE_TRACED = 1 << 9, // The planner has followed its control, and so knows the data in it.
};

// A function, or a part of one.
struct code_range {
    uint32_t start, end;
    uint32_t previous_unwind; // The start of the range whose unwind data comes just before its own.
    uint32_t flags;
    uint32_t parent;        // An address in the function that it is said to be a part of.
    uint32_t prologue_size; // With RANGE_HAS_HANDLER.
};

typedef VEC(struct code_range) code_range_list;
typedef VEC(uint32_t) address_list;

struct code_image {
    const struct convention *convention;
    uint64_t base; // As linked.
    uint32_t size;
    bool is_position_dependent;
    bool calls_profiling_hooks;      // Imports such as mcount, which keep every register.
    VEC(struct code_region) regions; // Sorted and disjoint.
    code_range_list ranges;          // Sorted, disjoint, and each inside a REGION_CODE.
    address_list entries;            // Addresses that the system calls.
    address_list import_slots;
    address_list relocated; // Words in code that the loader adds the load bias to.
    address_list landing_pads;
    address_list fixed;    // Bytes of code that the system or a debugger knows by their address.
    address_list pointers; // Addresses in code that data may hold.
    address_list labels;   // Those that other modules may know, and that may be data.
    address_list named;    // Symbols that do not say whether they stand for a function or data.
};

const struct code_region *code_image_region(const struct code_image *image, uint32_t address);

// From the address to the end of its region; empty when it is in none.
struct span code_image_bytes(const struct code_image *image, uint32_t address);

bool code_image_is_code(const struct code_image *image, uint32_t address);

// Zero when the linked address is outside the image.
static inline uint32_t code_image_address(const struct code_image *image, uint64_t linked)
{
    return linked - image->base < image->size ? (uint32_t)(linked - image->base) : 0;
}

void code_image_free(struct code_image *image);
