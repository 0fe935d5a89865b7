// The unwind data of a 64-bit PE file, as Microsoft's "x64 exception handling" describes it.
#pragma once

#include "binary/pe.h"

enum { PE_FUNCTION_SIZE = 12, PE_UNWIND_CODE_SIZE = 2, PE_MAX_CHAIN = 32 };
enum { PE_UNWIND_PUSH = 0, PE_UNWIND_SET_FRAME = 3, PE_UNWIND_EPILOGUE = 6 };

// A RUNTIME_FUNCTION.
struct pe_function {
    uint32_t start, end, unwind;
};

// An UNWIND_INFO.
struct pe_unwind {
    uint8_t prologue_size, frame; // `frame` packs the frame register and its offset.
    bool has_handler;
    uint32_t handler;
    struct span codes;
    struct pe_function chained; // Zeroed when this is the function's primary entry.
};

// The table is sorted by address.
size_t pe_function_count(const struct pe *pe);
struct pe_function pe_function_at(const struct pe *pe, size_t index);
struct pe_function pe_find_function(const struct pe *pe, uint32_t rva); // Zeroed for a leaf.

struct pe_unwind pe_read_unwind(const struct pe *pe, struct pe_function function);

// The entry at the end of its chain.
struct pe_function pe_primary_function(const struct pe *pe, struct pe_function function);

// One operation with its operands. Byte 0 is the offset in the prologue at which it is done, and
// the low half of byte 1 says what it is. Empty at the end.
struct span pe_next_unwind_code(struct cursor *codes);
