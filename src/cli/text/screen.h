// Lines of text for a person. Whatever is put on a screen is made printable first.
#pragma once

#include "base/buffer.h"

#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_HOT, STYLE_WAIT, STYLE_GOOD, STYLE_BAD };

struct glyphs {
    const char *ellipsis, *separator, *calls, *at_least;
    const char *branch, *last_branch, *trunk; // Two columns each.
};

struct screen {
    FILE *stream;
    size_t width; // 0 when lines may be any length, as in a pipe.
    bool has_colour, is_utf8;
    const struct glyphs *glyphs;
    struct buffer line;
    size_t column;
};

// Honours COLUMNS, NO_COLOR and TERM=dumb.
void screen_open(struct screen *screen, FILE *stream);
void screen_close(struct screen *screen);

// The columns that the text will take once it is printable.
size_t screen_width_of(const char *text);

void screen_put(struct screen *screen, enum style style, const char *text);
// Cuts out the text's middle if it is wider than `width`.
void screen_put_fitted(struct screen *screen, enum style style, const char *text, size_t width);
void screen_pad_to(struct screen *screen, size_t column);
void screen_end_line(struct screen *screen);

// Goes on from the present column, breaks at spaces back to it, and ends the line.
void screen_put_wrapped(struct screen *screen, enum style style, const char *text);

// "Note: " and the sentence.
void screen_put_note(struct screen *screen, const char *note);
