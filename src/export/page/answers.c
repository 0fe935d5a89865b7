#include "analysis/view.h"
#include "base/units.h"
#include "export/page/answer_parts.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_ITEMS = 1000000 };

static bool answer_view(struct answer *answer)
{
    const struct view *view = view_find(answer->question->name, answer->err);
    struct view_options options = {.limit = answer->limit};
    struct report report;
    if (!view || !report_build(&report, view, answer->query, &options, answer->err))
        return false;
    report_write_json(&report, answer->out, nullptr);
    report_free(&report);
    return true;
}

static const struct answer_kind {
    const char *name;
    bool (*write)(struct answer *answer);
    bool needs_selection;
    size_t limit; // The default: of rows, nodes, spans or lines.
} kinds[] = {
    {"overview", answer_overview, false, 0},     {"timeline", answer_timeline, false, 15000},
    {"source", answer_source, false, 2000},      {"totals", answer_totals, true, 0},
    {"functions", answer_functions, true, 1000}, {"calls", answer_calls, true, 2000},
    {"top-down", answer_top_down, true, 4000},   {"bottom-up", answer_bottom_up, true, 3000},
    {nullptr, answer_view, true, 2000}, // The other views of `weft report`.
};

static const struct answer_kind *kind_of(const struct question *question)
{
    const struct answer_kind *kind = kinds;
    while (kind->name && strcmp(kind->name, question->name) != 0)
        kind++;
    return kind;
}

bool question_needs_selection(const struct question *question)
{
    return kind_of(question)->needs_selection;
}

const char *question_text(const struct question *question, const char *name)
{
    for (size_t i = 0; i < question->parameter_count; i++)
        if (strcmp(question->parameters[i].name, name) == 0)
            return question->parameters[i].value;
    return "";
}

bool answer_number(struct answer *answer, const char *name, uint64_t most, uint64_t *value)
{
    const char *text = question_text(answer->question, name);
    return !*text || (parse_count(text, value) && *value <= most) ||
           error_set(answer->err, "%s must be a number up to %" PRIu64 ", not '%s'", name, most,
                     text);
}

bool answer_number_list(struct answer *answer, const char *name, struct number_list *list)
{
    const char *text = question_text(answer->question, name);
    *list = (struct number_list){arena_new(&answer->scratch, int64_t, strlen(text) + 1), 0};
    for (char *end; *text; text = *end ? end + 1 : end) {
        list->items[list->count++] = strtoll(text, &end, 10);
        if (end == text || (*end && *end != '.'))
            return error_set(answer->err, "%s must be numbers with dots between", name);
    }
    return true;
}

bool answer_finds(struct answer *answer, uint32_t function)
{
    const char *search = question_text(answer->question, "search");
    if (!*search)
        return true;
    for (const char *name = analysis_function_name(answer->analysis, function); *name; name++) {
        size_t same = 0;
        while (search[same] && tolower((uint8_t)name[same]) == tolower((uint8_t)search[same]))
            same++;
        if (!search[same])
            return true;
    }
    return false;
}

static bool read_shared_parameters(struct answer *answer, uint64_t limit)
{
    uint64_t function = 0;
    if (!answer_number(answer, "limit", MOST_ITEMS, &limit) ||
        !answer_number(answer, "id", analysis_function_count(answer->analysis) - 1, &function))
        return false;
    const char *metric = question_text(answer->question, "metric");
    if (*metric && !metric_parse(metric, &answer->metric, answer->err))
        return false;
    answer->limit = limit;
    answer->function = (uint32_t)function;
    return true;
}

bool answer_question(struct query *query, const struct question *question, struct buffer *out,
                     struct error *err)
{
    const struct answer_kind *kind = kind_of(question);
    struct answer answer = {.question = question,
                            .analysis = query_analysis(query),
                            .query = query,
                            .out = out,
                            .err = err};
    bool is_answered = read_shared_parameters(&answer, kind->limit) && kind->write(&answer);
    arena_free(&answer.scratch);
    return is_answered;
}
