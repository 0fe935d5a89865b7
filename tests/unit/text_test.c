// Patterns, units and escaping.
#include "base/glob.h"
#include "base/text.h"
#include "base/units.h"

#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void globs_agree_with_fnmatch(void **)
{
    static const char *const pieces[] = {"",     "a",    "b",     "*",   "?",
                                         "[ab]", "[!a]", "[a-c]", "\\*", "[]]"};
    static const char *const texts[] = {"", "a", "b", "*", "]", "ab", "aab", "abab", "cba", "b*a"};
    for (size_t n = 0; n < 10000; n++) {
        struct buffer pattern = {};
        for (size_t digits = n; digits; digits /= COUNT_OF(pieces))
            text_append(&pattern, pieces[digits % COUNT_OF(pieces)]);
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            if (glob_match(text_of(&pattern), texts[i]) != !fnmatch(text_of(&pattern), texts[i], 0))
                fail_msg("%s on %s", text_of(&pattern), texts[i]);
        vec_free(&pattern);
    }
    assert_true(glob_match("vector::operator[](int[3])", "vector::operator[](int[3])"));
    assert_true(glob_match("*operator[]", "vector::operator[]"));
    assert_true(glob_match("caf?", "café"));
}

static void durations_parse_exactly(void **)
{
    static const struct {
        const char *text;
        uint64_t ns;
    } good[] = {{"250ms", 250000000},
                {"1.5s", 1500000000},
                {"2m", 120000000000},
                {"3", 3000000000},
                {".29", 290000000},
                {"7us", 7000},
                {"0", 0},
                {"61.250 s", 61250000000}};
    static const char *const bad[] = {"", "s", ".", "-1", "1e3", "1.5.2", "2 days", "99999999999h"};
    struct error err;
    uint64_t ns;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_duration(good[i].text, &ns, &err));
        assert_int_equal(ns, good[i].ns);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_duration(bad[i], &ns, &err));
}

static void figures_round_into_the_next_unit(void **)
{
    assert_string_equal(format_duration(999).text, "999 ns");
    assert_string_equal(format_duration(999600).text, "1.00 ms");
    assert_string_equal(format_duration(9996000).text, "10.0 ms");
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(format_share(1, 100000).text, "<0.1%");
    assert_string_equal(format_share(0, 0).text, "0.0%");
}

static void assert_escaped(void (*append)(struct buffer *, const char *), const char *text,
                           const char *expected)
{
    struct buffer out = {};
    append(&out, text);
    assert_string_equal(text_of(&out), expected);
    vec_free(&out);
}

static void text_stays_text(void **)
{
    assert_escaped(text_append_printable, "é\033\xc2\x9b\xc0\xaf\xe2\x82",
                   "é\\x1b\\u009b\\xc0\\xaf\\xe2\\x82");
    assert_escaped(text_append_json, "v<T>\"\\\n</\xed\xa0\x80",
                   "\"v<T>\\\"\\\\\\u000a\\u003c/\\ufffd\\ufffd\\ufffd\"");
    assert_escaped(text_append_csv, " =1+\"2\"", "\"' =1+\"\"2\"\"\"");
    assert_escaped(text_append_shell_word, "it's $HOME", "'it'\\''s $HOME'");
    assert_escaped(text_append_shell_word, "", "''");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(globs_agree_with_fnmatch),
        cmocka_unit_test(durations_parse_exactly),
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(text_stays_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
