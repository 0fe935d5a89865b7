#include "cli/text/tree_guides.h"

#include "base/text.h"

// A tree deeper than the screen is wide starts again from the left, and says how deep it is there.
static const char *guides_of(const struct screen *screen, struct arena *owner,
                             const bool *is_last_at, uint32_t depth)
{
    const struct glyphs *glyphs = screen->glyphs;
    size_t levels = screen->width ? max_u64(screen->width / 6, 4) - 1 : 40;
    size_t skipped = depth ? (depth - 1) / levels * levels : 0;
    struct buffer text = {0};
    if (skipped)
        buffer_printf(&text, "+%zu ", skipped);
    for (size_t level = skipped + 1; level < depth; level++)
        text_append(&text, is_last_at[level] ? "  " : glyphs->trunk);
    if (depth)
        text_append(&text, is_last_at[depth] ? glyphs->last_branch : glyphs->branch);
    const char *guides = arena_text(owner, buffer_view(&text));
    vec_free(&text);
    return guides;
}

const char **tree_guides(const struct screen *screen, struct arena *owner, const uint32_t *depths,
                         size_t count)
{
    // Going upwards, a row is the last of its siblings unless one was met since their parent's
    // level.
    bool *is_last = arena_new(owner, bool, count);
    bool *at_depth = arena_new(owner, bool, count + 1);
    for (size_t i = count; i-- > 0;) {
        is_last[i] = !at_depth[depths[i]];
        at_depth[depths[i]] = true;
        at_depth[depths[i] + 1] = false;
    }
    const char **guides = arena_new(owner, const char *, count);
    for (size_t i = 0; i < count; i++) {
        at_depth[depths[i]] = is_last[i];
        guides[i] = guides_of(screen, owner, at_depth, depths[i]);
    }
    return guides;
}
