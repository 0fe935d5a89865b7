#include "base/glob.h"

#include "base/text.h"

// `pattern` is just past the opening bracket. Gives what follows the class, or null if unclosed.
static const char *match_class(const char *pattern, uint32_t character, bool *matches)
{
    bool negated = *pattern == '!' || *pattern == '^';
    bool found = false;
    pattern += negated;
    do {
        if (!*pattern)
            return nullptr;
        uint32_t low = text_next(&pattern), high = low;
        if (pattern[0] == '-' && pattern[1] && pattern[1] != ']') {
            pattern++;
            high = text_next(&pattern);
        }
        found |= low <= character && character <= high;
    } while (*pattern != ']');
    *matches = found != negated;
    return pattern + 1;
}

// Steps both strings past one character. The pattern's is not a star.
static bool match_one(const char **pattern, const char **text)
{
    uint32_t character = text_next(text);
    uint32_t wanted = text_next(pattern);
    if (wanted == '?')
        return true;
    if (wanted == '[') {
        bool matches = false;
        const char *rest = match_class(*pattern, character, &matches);
        if (rest) {
            *pattern = rest;
            return matches;
        }
    }
    if (wanted == '\\' && **pattern)
        wanted = text_next(pattern);
    return wanted == character;
}

bool glob_match(const char *pattern, const char *text)
{
    if (strcmp(pattern, text) == 0)
        return true;
    // Only the latest star ever needs to take more, which keeps the search from exploding.
    const char *after_star = nullptr, *star_end = nullptr;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (!*pattern || !match_one(&pattern, &text)) {
            if (!after_star)
                return false;
            text_next(&star_end);
            pattern = after_star;
            text = star_end;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}
