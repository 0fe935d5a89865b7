#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
    vsnprintf(err->message, sizeof err->message, format, args);
    size_t used = strlen(err->message);
    if (cause)
        snprintf(err->message + used, sizeof err->message - used, ": %s", cause);
}

bool error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, nullptr, format, args);
    va_end(args);
    return false;
}

bool error_set_errno(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    compose(err, strerror(errno), format, args);
    va_end(args);
    return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list args;
    va_start(args, format);
    compose(err, cause.message, format, args);
    va_end(args);
    return false;
}
