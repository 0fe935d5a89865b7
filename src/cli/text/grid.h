// A table for a screen: columns of figures, and then a name, which gets the width that is left.
#pragma once

#include "base/arena.h"
#include "cli/text/screen.h"

// A column with no text in any row is left out.
struct grid_column {
    const char *title; // Null ends an array of columns.
    bool is_left_aligned;
    int spare; // Not 0: it may go on a narrow screen, the highest first.
};

struct grid_name {
    const char *guides; // The lines of a tree.
    const char *text;
    const char *shorter; // Shown when the text does not fit. Any of these may be null.
    const char *remark;  // Shown dimmed after it, if there is room.
    enum style style;
};

struct grid_cell {
    const char *text;
    enum style style;
};

struct grid_row {
    enum { GRID_FIGURES, GRID_HEADING, GRID_DETAIL } kind;
    size_t first_cell;
    struct grid_name name;
};

struct grid {
    struct screen *screen;
    const struct grid_column *columns;
    const char *name_title;
    VEC(struct grid_cell) cells;
    VEC(struct grid_row) rows;
    struct arena arena; // For the caller too: names are not copied.
};

// A row is one cell for each column, and then its name. Cells are copied.
void grid_text(struct grid *grid, enum style style, const char *text);
void grid_count(struct grid *grid, uint64_t count);
// Blank when 0. `mark` goes in front.
void grid_duration(struct grid *grid, enum style style, const char *mark, uint64_t ns);
// Fills two columns: the percentage, and a bar.
void grid_share(struct grid *grid, enum style style, uint64_t part, uint64_t whole);
#define GRID_SHARE_COLUMNS {"", false, 1}, {"", true, 2}
void grid_end_row(struct grid *grid, struct grid_name name);

// Lines between the rows. A detail is indented, and loses its start if it is too long.
void grid_heading(struct grid *grid, const char *text);
void grid_detail(struct grid *grid, const char *label, const char *text);

// Prints the table, if it has rows, and frees it.
void grid_finish(struct grid *grid);
