#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_printf(struct buffer *out, const char *format, ...)
{
    for (size_t needed = 64;;) {
        vec_reserve(out, out->count + needed + 1);
        size_t room = out->capacity - out->count;
        va_list args;
        va_start(args, format);
        needed = (size_t)vsnprintf((char *)out->items + out->count, room, format, args);
        va_end(args);
        if (needed < room) {
            out->count += needed;
            return;
        }
    }
}
