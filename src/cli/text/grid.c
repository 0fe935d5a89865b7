#include "cli/text/grid.h"

#include "base/text.h"
#include "base/units.h"

enum { MAX_COLUMNS = 16, GAP = 2, BAR_COLUMNS = 10, DETAIL_INDENT = 4, WIDE_ENOUGH_NAME = 34 };

void grid_text(struct grid *grid, enum style style, const char *text)
{
    vec_push(&grid->cells, {*text ? arena_text(&grid->arena, span_of_text(text)) : "", style});
}

void grid_count(struct grid *grid, uint64_t count)
{
    grid_text(grid, count ? STYLE_PLAIN : STYLE_DIM, format_count(count).text);
}

void grid_duration(struct grid *grid, enum style style, const char *mark, uint64_t ns)
{
    struct formatted time = format_duration(ns);
    // The space after "s" keeps the digits of seconds in line with those of the other units.
    const char *padding = strstr(time.text, " s") ? " " : "";
    vec_push(&grid->cells,
             {ns ? arena_printf(&grid->arena, "%s%s%s", mark, time.text, padding) : "", style});
}

void grid_share(struct grid *grid, enum style style, uint64_t part, uint64_t whole)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    grid_text(grid, STYLE_PLAIN, part && whole ? format_share(part, whole).text : "");
    double share = whole ? (double)min_u64(part, whole) / (double)whole : 0;
    bool is_utf8 = grid->screen->is_utf8;
    size_t steps = (size_t)(share * BAR_COLUMNS * 8 + (is_utf8 ? 0.5 : 4));
    struct buffer bar = {};
    for (; steps >= 8; steps -= 8)
        text_append(&bar, is_utf8 ? "█" : "#");
    text_append(&bar, is_utf8 ? eighths[steps] : "");
    grid_text(grid, style, text_of(&bar));
    vec_free(&bar);
}

static size_t count_columns(const struct grid *grid)
{
    size_t count = 0;
    while (grid->columns[count].title)
        count++;
    return count;
}

void grid_end_row(struct grid *grid, struct grid_name name)
{
    name.guides = name.guides ? name.guides : "";
    name.text = name.text ? name.text : "";
    vec_push(&grid->rows, {GRID_FIGURES, grid->cells.count - count_columns(grid), name});
}

void grid_heading(struct grid *grid, const char *text)
{
    vec_push(&grid->rows, {.kind = GRID_HEADING, .name.text = text});
}

void grid_detail(struct grid *grid, const char *label, const char *text)
{
    vec_push(&grid->rows, {.kind = GRID_DETAIL, .name = {.guides = label, .text = text}});
}

struct layout {
    size_t count, widths[MAX_COLUMNS]; // A width of 0 leaves the column out.
};

static size_t figures_width(const struct layout *layout)
{
    size_t width = 0;
    for (size_t i = 0; i < layout->count; i++)
        width += layout->widths[i] ? layout->widths[i] + GAP : 0;
    return width;
}

// Takes the spare columns in turn, and then, if nothing else helps, any from the right.
static bool drop_column(const struct grid *grid, struct layout *layout, bool only_spare)
{
    size_t chosen = layout->count;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->widths[i] &&
            (chosen == layout->count || grid->columns[i].spare >= grid->columns[chosen].spare))
            chosen = i;
    if (chosen == layout->count || (only_spare && !grid->columns[chosen].spare))
        return false;
    layout->widths[chosen] = 0;
    return true;
}

static struct layout lay_out(const struct grid *grid)
{
    struct layout layout = {.count = count_columns(grid)};
    size_t name_width = screen_width_of(grid->name_title);
    vec_each (row, &grid->rows) {
        if (row->kind != GRID_FIGURES)
            continue;
        for (size_t i = 0; i < layout.count; i++)
            layout.widths[i] = max_u64(
                layout.widths[i], screen_width_of(grid->cells.items[row->first_cell + i].text));
        size_t wanted = screen_width_of(row->name.shorter ? row->name.shorter : row->name.text);
        name_width = max_u64(name_width,
                             screen_width_of(row->name.guides) + min_u64(wanted, WIDE_ENOUGH_NAME));
    }
    for (size_t i = 0; i < layout.count; i++)
        if (layout.widths[i])
            layout.widths[i] = max_u64(layout.widths[i], screen_width_of(grid->columns[i].title));
    size_t width = grid->screen->width;
    while (width && figures_width(&layout) + min_u64(name_width, width / 2) > width)
        if (!drop_column(grid, &layout, figures_width(&layout) + min_u64(name_width, 12) <= width))
            break;
    return layout;
}

static void put_cell(struct screen *screen, const struct grid_column *column, size_t width,
                     struct grid_cell cell)
{
    size_t end = screen->column + width;
    if (!width)
        return;
    if (!column->is_left_aligned)
        screen_pad_to(screen, end - screen_width_of(cell.text));
    screen_put(screen, cell.style, cell.text);
    screen_pad_to(screen, end + GAP);
}

static size_t room_left(const struct screen *screen)
{
    return !screen->width ? SIZE_MAX / 2 : screen->width - min_u64(screen->column, screen->width);
}

static void put_name(struct screen *screen, struct grid_name name)
{
    screen_put_fitted(screen, STYLE_DIM, name.guides, room_left(screen));
    size_t remark_width = name.remark && *name.remark ? GAP + screen_width_of(name.remark) : 0;
    const char *text = name.text;
    if (name.shorter && screen_width_of(text) + remark_width > room_left(screen))
        text = name.shorter;
    screen_put_fitted(screen, name.style, text, room_left(screen));
    if (remark_width && room_left(screen) >= min_u64(remark_width, 12)) {
        screen_pad_to(screen, screen->column + GAP);
        screen_put_fitted(screen, STYLE_DIM, name.remark, room_left(screen));
    }
}

static void put_detail(struct screen *screen, struct grid_name detail)
{
    screen_pad_to(screen, DETAIL_INDENT);
    screen_put_fitted(screen, STYLE_DIM, detail.guides, room_left(screen));
    const char *text = detail.text, *separator = screen->glyphs->calls;
    size_t width = screen_width_of(text);
    if (width > room_left(screen) && strstr(text, separator)) {
        screen_put_fitted(screen, STYLE_DIM, screen->glyphs->ellipsis, room_left(screen));
        // No character is wider than it is long, bar escapes, which the last step deals with.
        text += strlen(text) - min_u64(strlen(text), 4 * room_left(screen));
        for (const char *next = strstr(text, separator); next; next = strstr(next + 1, separator)) {
            text = next;
            if (screen_width_of(text) <= room_left(screen))
                break;
        }
    }
    screen_put_fitted(screen, STYLE_PLAIN, text, room_left(screen));
}

static void put_rows(const struct grid *grid)
{
    struct screen *screen = grid->screen;
    struct layout layout = lay_out(grid);
    for (size_t i = 0; i < layout.count; i++)
        put_cell(screen, &grid->columns[i], layout.widths[i],
                 (struct grid_cell){grid->columns[i].title, STYLE_BOLD});
    screen_put_fitted(screen, STYLE_BOLD, grid->name_title, room_left(screen));
    screen_end_line(screen);
    vec_each (row, &grid->rows) {
        if (row->kind == GRID_HEADING) {
            screen_put_fitted(screen, STYLE_BOLD, row->name.text, room_left(screen));
        } else if (row->kind == GRID_DETAIL) {
            put_detail(screen, row->name);
        } else {
            for (size_t i = 0; i < layout.count; i++)
                put_cell(screen, &grid->columns[i], layout.widths[i],
                         grid->cells.items[row->first_cell + i]);
            put_name(screen, row->name);
        }
        screen_end_line(screen);
    }
}

void grid_finish(struct grid *grid)
{
    if (grid->rows.count)
        put_rows(grid);
    vec_free(&grid->cells);
    vec_free(&grid->rows);
    arena_free(&grid->arena);
}
