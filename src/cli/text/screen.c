#include "cli/text/screen.h"

#include "base/text.h"
#include "base/units.h"
#include "os/terminal.h"

enum { NARROWEST = 20, WIDEST = 1000, WIDEST_PROSE = 100 };

static const struct glyphs utf8_glyphs = {"…", " · ", " › ", "≥", "├ ", "└ ", "│ "};
static const struct glyphs ascii_glyphs = {"...", ", ", " > ", ">=", "|-", "`-", "| "};

static const char *const style_codes[] = {
    [STYLE_PLAIN] = "",       [STYLE_BOLD] = "\033[1m",  [STYLE_DIM] = "\033[2m",
    [STYLE_HOT] = "\033[33m", [STYLE_WAIT] = "\033[36m", [STYLE_GOOD] = "\033[32m",
    [STYLE_BAD] = "\033[31m",
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

void screen_open(struct screen *screen, FILE *stream)
{
    struct os_terminal terminal = os_terminal_of(stream);
    uint64_t width;
    if (!parse_count(setting("COLUMNS"), &width) || !width)
        width = terminal.is_terminal && !terminal.columns ? 80 : terminal.columns;
    *screen = (struct screen){
        .stream = stream,
        .width = width ? min_u64(max_u64(width, NARROWEST), WIDEST) : 0,
        .has_colour =
            terminal.is_terminal && !*setting("NO_COLOR") && strcmp(setting("TERM"), "dumb") != 0,
        .is_utf8 = terminal.is_utf8,
        .glyphs = terminal.is_utf8 ? &utf8_glyphs : &ascii_glyphs,
    };
}

void screen_close(struct screen *screen)
{
    vec_free(&screen->line);
}

// Steps past one character, and gives the columns that it takes.
static size_t step(const char **text)
{
    if (**text >= ' ' && **text < 0x7f) {
        ++*text;
        return 1;
    }
    uint32_t character = text_next(text);
    size_t escape_length = text_escape_length(character);
    return escape_length ? escape_length : os_character_width(character);
}

size_t screen_width_of(const char *text)
{
    size_t width = 0;
    while (*text)
        width += step(&text);
    return width;
}

void screen_put(struct screen *screen, enum style style, const char *text)
{
    bool is_styled = screen->has_colour && style != STYLE_PLAIN && *text;
    if (is_styled)
        text_append(&screen->line, style_codes[style]);
    text_append_printable(&screen->line, text);
    if (is_styled)
        text_append(&screen->line, "\033[0m");
    screen->column += screen_width_of(text);
}

static void put_part(struct screen *screen, enum style style, const char *start, const char *end)
{
    struct buffer part = {};
    buffer_bytes(&part, start, (size_t)(end - start));
    screen_put(screen, style, text_of(&part));
    vec_free(&part);
}

// The end of the longest start of the text that fits.
static const char *end_within(const char *text, size_t width)
{
    size_t used = 0;
    for (const char *next = text; *next && (used += step(&next)) <= width;)
        text = next;
    return text;
}

void screen_put_fitted(struct screen *screen, enum style style, const char *text, size_t width)
{
    size_t left = screen_width_of(text), gap = screen_width_of(screen->glyphs->ellipsis);
    if (left <= width || width <= gap) {
        put_part(screen, style, text, end_within(text, width));
        return;
    }
    size_t head_width = (width - gap) / 3; // A name's end says more than its namespace.
    put_part(screen, style, text, end_within(text, head_width));
    screen_put(screen, style, screen->glyphs->ellipsis);
    while (left > width - gap - head_width)
        left -= step(&text);
    screen_put(screen, style, text);
}

void screen_pad_to(struct screen *screen, size_t column)
{
    for (; screen->column < column; screen->column++)
        vec_push(&screen->line, ' ');
}

void screen_end_line(struct screen *screen)
{
    while (screen->line.count && screen->line.items[screen->line.count - 1] == ' ')
        screen->line.count--;
    vec_push(&screen->line, '\n');
    fwrite(screen->line.items, 1, screen->line.count, screen->stream);
    screen->line.count = screen->column = 0;
}

void screen_put_wrapped(struct screen *screen, enum style style, const char *text)
{
    size_t indent = screen->column;
    size_t edge = min_u64(screen->width, WIDEST_PROSE);
    // In a pipe a sentence stays on one line, where grep finds it.
    size_t room = !edge ? SIZE_MAX : edge > indent + 8 ? edge - indent : 8;
    do {
        const char *end = end_within(text, room), *space = end;
        while (*end && space > text && *space != ' ')
            space--;
        end = space > text ? space : end;
        screen_pad_to(screen, indent);
        put_part(screen, style, text, end);
        screen_end_line(screen);
        text = end + strspn(end, " ");
    } while (*text);
}

void screen_put_note(struct screen *screen, const char *note)
{
    screen_put(screen, STYLE_BOLD, "Note: ");
    screen_put_wrapped(screen, STYLE_PLAIN, note);
}
