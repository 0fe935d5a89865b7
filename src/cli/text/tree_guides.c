#include "cli/text/tree_guides.h"

#include "base/text.h"

struct position {
    size_t level;    // How far the row is indented.
    bool is_last;    // It has no later sibling.
    bool is_chained; // It is an only child, and stands straight under its parent.
};

// What is too deep for the screen starts again from the left, and says how many levels it skips.
static const char *guides_of(const struct glyphs *glyphs, struct arena *owner,
                             const bool *is_last_at, struct position row, size_t levels_that_fit)
{
    size_t skipped = row.level ? (row.level - 1) / levels_that_fit * levels_that_fit : 0;
    struct buffer text = {};
    if (skipped)
        buffer_printf(&text, "+%zu ", skipped);
    for (size_t level = skipped + 1; level <= row.level; level++) {
        if (level == row.level && !row.is_chained)
            text_append(&text, row.is_last ? glyphs->last_branch : glyphs->branch);
        else
            text_append(&text, is_last_at[level] ? "  " : glyphs->trunk);
    }
    const char *guides = arena_text(owner, buffer_view(&text));
    vec_free(&text);
    return guides;
}

struct tree_guides tree_guides(const struct screen *screen, struct arena *owner,
                               const uint32_t *depths, size_t count)
{
    size_t levels_that_fit = screen->width ? max_u64(screen->width / 7, 3) : 40;
    bool is_too_deep = false;
    // Going upwards, a row is the last of its siblings unless one was met since their parent's
    // level.
    bool *is_last = arena_new(owner, bool, count);
    bool *has_sibling_at = arena_new(owner, bool, count + 1);
    for (size_t i = count; i-- > 0;) {
        is_last[i] = !has_sibling_at[depths[i]];
        has_sibling_at[depths[i]] = true;
        has_sibling_at[depths[i] + 1] = false;
        is_too_deep |= depths[i] > levels_that_fit;
    }
    struct tree_guides guides = {.rows = arena_new(owner, const char *, count)};
    size_t *level_at_depth = arena_new(owner, size_t, count);
    bool *is_last_at = arena_new(owner, bool, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t depth = depths[i];
        struct position row = {.is_last = is_last[i]};
        // Chains are what makes trees deep, so they stop being indented when one would not fit.
        row.is_chained = is_too_deep && depth > 1 && depths[i - 1] < depth && row.is_last;
        row.level = level_at_depth[depth] = depth ? level_at_depth[depth - 1] + !row.is_chained : 0;
        if (!row.is_chained)
            is_last_at[row.level] = row.is_last;
        guides.rows[i] = guides_of(screen->glyphs, owner, is_last_at, row, levels_that_fit);
        guides.has_chains |= row.is_chained;
    }
    return guides;
}
