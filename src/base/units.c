#include "base/units.h"

#include "base/span.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

struct unit {
    const char *name;
    uint64_t size;
};

static const char *take_digits(const char *text, uint64_t *value, bool *overflowed)
{
    for (*value = 0; *text >= '0' && *text <= '9'; text++) {
        *overflowed |= ckd_mul(value, *value, 10);
        *overflowed |= ckd_add(value, *value, *text - '0');
    }
    return text;
}

bool parse_count(const char *text, uint64_t *count)
{
    bool overflowed = false;
    return *text && !*take_digits(text, count, &overflowed) && !overflowed;
}

bool parse_percent(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end != text && (!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= 1e12;
}

static uint64_t duration_unit_ns(const char *name)
{
    static const struct unit units[] = {
        {"ns", 1},          {"us", 1000},         {"µs", 1000},
        {"ms", 1000000},    {"", 1000000000},     {"s", 1000000000},
        {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(units[i].name, name) == 0)
            return units[i].size;
    return 0;
}

// In whole numbers throughout, so that an edge printed by one report selects exactly in the next.
bool parse_duration(const char *text, uint64_t *ns, struct error *err)
{
    bool overflowed = false;
    const char *point = take_digits(text, ns, &overflowed);
    const char *fraction = point + (*point == '.');
    size_t decimals = strspn(fraction, "0123456789");
    const char *unit = fraction + decimals;
    uint64_t unit_ns = duration_unit_ns(unit + (*unit == ' '));
    if (!unit_ns || (point == text && !decimals))
        return error_set(err, "'%s' is not a time: write it like 250ms, 1.5s or 2m", text);
    uint64_t fraction_ns = 0;
    while (decimals--)
        fraction_ns = (fraction_ns + (uint64_t)(fraction[decimals] - '0') * unit_ns) / 10;
    if (overflowed || ckd_mul(ns, *ns, unit_ns) || ckd_add(ns, *ns, fraction_ns))
        return error_set(err, "'%s' is too long a time", text);
    return true;
}

// Each unit is a thousand times the one before it.
static struct formatted format_scaled(uint64_t value, const char *const units[4])
{
    struct formatted result;
    double scaled = (double)value;
    size_t unit = 0;
    for (; scaled >= 999.5 && unit < 3; unit++)
        scaled /= 1000;
    int decimals = unit == 0 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, scaled, units[unit]);
    return result;
}

struct formatted format_duration(uint64_t ns)
{
    return format_scaled(ns, (const char *[]){"ns", "us", "ms", "s"});
}

struct formatted format_bytes(uint64_t bytes)
{
    return format_scaled(bytes, (const char *[]){"B", "kB", "MB", "GB"});
}

struct formatted format_instant(uint64_t ns)
{
    struct formatted result;
    snprintf(result.text, sizeof result.text, "%.3f s", (double)ns / 1e9);
    return result;
}

struct formatted format_count(uint64_t count)
{
    char digits[21];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct formatted result = {};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

struct formatted format_share(uint64_t part, uint64_t whole)
{
    struct formatted result;
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part && whole && percent < 0.05)
        return (struct formatted){"<0.1%"};
    snprintf(result.text, sizeof result.text, "%.*f%%", percent >= 99.95 ? 0 : 1, percent);
    return result;
}
