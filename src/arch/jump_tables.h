// Where a function's indirect jumps may go. A missed target crashes the program and an imagined
// one costs little, so every address that the function takes is tried as a table, in every form.
#pragma once

#include "arch/survey.h"

struct jump_table {
    uint32_t address;
    uint32_t first_target, target_count; // Those up to the next thing that the module refers to.
    bool holds_pointers;                 // Otherwise offsets.
};

struct jump_tables {
    VEC(struct jump_table) tables; // Sorted. One address may have several readings.
    address_list targets;
    address_list taken, bases; // Scratch.
};

// Replaces the contents of `tables` with those of the function whose entry is in `range`.
void jump_tables_find(struct jump_tables *tables, const struct survey *survey,
                      const struct survey_range *range);
void jump_tables_free(struct jump_tables *tables);
