#pragma once

#include <stdint.h>
#include <stdio.h>

// Called first of all. Then the standard streams pass bytes unchanged, and a terminal shows text.
void os_prepare_text(void);

struct os_terminal {
    bool is_terminal; // And ready for ANSI colour codes.
    bool is_utf8;
    unsigned columns; // 0 when not known.
};

struct os_terminal os_terminal_of(FILE *stream);

// How many columns a printable character takes.
unsigned os_character_width(uint32_t character);
