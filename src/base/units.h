// Times, counts and sizes as people type and read them.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Takes "250ms", "1.5s", "2m" and the like, in ns, us, ms, s, m or h. A bare number is seconds.
bool parse_duration(const char *text, uint64_t *ns, struct error *err);

// Takes decimal digits and nothing else.
bool parse_count(const char *text, uint64_t *count);

// Takes "5", "0.5%" and the like.
bool parse_percent(const char *text, double *percent);

// Returned by value, so that `format_duration(ns).text` can be an argument of printf.
struct formatted {
    char text[32];
};

struct formatted format_duration(uint64_t ns);                // "1.25 ms": three digits.
struct formatted format_instant(uint64_t ns);                 // "61.250 s": to the millisecond.
struct formatted format_count(uint64_t count);                // "1,234,567"
struct formatted format_bytes(uint64_t bytes);                // "1.25 MB"
struct formatted format_share(uint64_t part, uint64_t whole); // "12.5%"
