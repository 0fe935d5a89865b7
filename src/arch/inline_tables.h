// Compilers for Windows put jump tables among a function's instructions. While a range is read from
// its start, this finds those that lie ahead, so that they are not taken for code.
#pragma once

#include "arch/survey.h"

// A zeroed one is ready for use.
struct inline_tables {
    address_list starts;  // Of the tables ahead.
    address_list targets; // Of the jumps so far that go forward.
    uint32_t next_start;  // The lowest of `starts`, or zero.
};

void inline_tables_reset(struct inline_tables *tables);
void inline_tables_free(struct inline_tables *tables);

// The instruction has a target.
void inline_tables_note(struct inline_tables *tables, struct survey *survey,
                        const struct code_range *range, const struct x86_instruction *x);

// Reading has come to the next table. Marks all as data from `at` up to the next known code.
void inline_tables_mark(struct inline_tables *tables, struct survey *survey,
                        const struct code_range *range, uint32_t at);
