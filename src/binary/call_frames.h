// Unwind data: .eh_frame, .debug_frame, and the exception tables that they point at. The formats
// are in DWARF 5 section 6.4 and in the LSB's chapter on exception frames.
#pragma once

#include "binary/elf.h"

// The code that one frame description covers.
struct call_frame {
    uint64_t address, size;
    uint64_t exception_table; // Its address; zero when there is none.
    bool starts_inside_frame; // At first, more than a return address is on the stack.
    bool is_signal_frame;     // Such a one starts a byte before its code.
};

// Visits them in the order of the file, as far as they can be read.
typedef void call_frame_visitor(void *context, const struct call_frame *frame);
void elf_visit_call_frames(const struct elf *elf, call_frame_visitor *visit, void *context);

typedef void address_visitor(void *context, uint64_t address);
void elf_visit_landing_pads(const struct elf *elf, const struct call_frame *frame,
                            address_visitor *visit, void *context);
