#include "cli/thread_states.h"

#include "cli/text/report_text.h"

static void print_text(const struct report *report, FILE *stream)
{
    struct page page;
    page_open(&page, report->query, stream);
    print_state_rows(&page, report->rows, 0);
    vec_each (note, &report->notes)
        screen_put_wrapped(&page.screen, STYLE_BAD, *note);
    page_close(&page);
}

bool print_thread_states(FILE *stream, const char *recording_path,
                         const struct profile_thread_state *states, size_t count, bool as_json,
                         struct error *err)
{
    struct profile *profile = profile_open(recording_path, err);
    if (!profile)
        return false;
    struct analysis *analysis = analysis_new(profile);
    struct selection everything = {};
    struct query *query = query_new(analysis, &everything);
    struct report report;
    report_build_stacks(&report, query, states, count);
    struct buffer json = {};
    if (as_json)
        report_write_json(&report, &json, stream);
    else
        print_text(&report, stream);
    vec_free(&json);
    report_free(&report);
    query_free(query);
    analysis_close(analysis);
    return true;
}
