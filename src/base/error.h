// A function that can fail returns false (or null) and leaves a sentence for the user in `err`.
#pragma once

#include "base/printf_like.h"

struct error {
    char message[1024];
};

// Each returns false, so that a failure is `return error_set(...)`.
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

// Appends ": " and the text of errno.
bool error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

// Puts context and ": " in front of the present message.
bool error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
