// A program's names may hold any bytes. These functions keep them text wherever they are shown.
#pragma once

#include "base/buffer.h"

// Added to a byte that is no part of valid UTF-8.
enum { TEXT_BAD_BYTE = 0x110000 };

// Gives the next character of UTF-8 text that is not at its end, and steps past it.
uint32_t text_next(const char **text);

// For a terminal: control characters, direction overrides and bad bytes become \xNN or \uNNNN.
void text_append_printable(struct buffer *out, const char *text);

// The length of the escape that this gives a character; 0 when it needs none.
size_t text_escape_length(uint32_t character);

// A JSON string with its quotes, which is also safe inside a <script>. Bad bytes become U+FFFD.
void text_append_json(struct buffer *out, const char *text);

// A printable CSV field, quoted when needed, that no spreadsheet takes for a formula.
void text_append_csv(struct buffer *out, const char *text);

// One word for a POSIX shell, quoted when needed.
void text_append_shell_word(struct buffer *out, const char *text);

// The text as it is, without its terminating zero.
static inline void text_append(struct buffer *out, const char *text)
{
    buffer_bytes(out, text, strlen(text));
}

// Several times faster than buffer_printf.
void text_append_decimal(struct buffer *out, uint64_t value);

// The buffer's contents as a string, valid until the buffer changes.
const char *text_of(struct buffer *buffer);
