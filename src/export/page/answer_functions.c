// Functions and the calls between them. The page sorts the rows; the order here only decides which
// rows it gets.
#include "base/sort.h"
#include "export/page/answer_parts.h"

struct ranked {
    uint64_t rank; // The lowest come first.
    const void *item;
};

struct ranking {
    struct ranked *items;
    size_t count, capacity;
};

// Eight bytes of text order the rows closely enough to choose among them.
static uint64_t text_rank(const char *text)
{
    uint64_t rank = 0;
    for (size_t i = 0; i < sizeof rank; i++)
        rank = rank << 8 | (*text ? (uint8_t)*text++ : 0);
    return rank;
}

static uint64_t function_rank(struct answer *answer, const struct function_cost *row,
                              const char *sort)
{
    uint64_t total_ns = metric_below_ns(answer->metric, &row->cost);
    if (strcmp(sort, "name") == 0)
        return text_rank(analysis_function_name(answer->analysis, row->function));
    if (strcmp(sort, "module") == 0)
        return text_rank(analysis_function_module_name(answer->analysis, row->function));
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"total", total_ns},        {"total_wait_ns", row->cost.total_wait_ns},
        {"calls", row->cost.calls}, {"per_call", row->cost.calls ? total_ns / row->cost.calls : 0},
        {"max_ns", row->max_ns},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (sort[0] == figures[i].name[0] && strcmp(sort, figures[i].name) == 0)
            return ~figures[i].value;
    return ~metric_own(answer->metric, &row->cost);
}

// Keeps the first items, and starts the answer's object.
static void open_rows(struct answer *answer, struct ranking *ranking)
{
    size_t kept = min_u64(ranking->count, answer->limit);
    vec_sort_by_leading_u64(ranking);
    json_open(answer->out, nullptr, '{');
    json_number(answer->out, "rows_left_out", ranking->count - kept);
    json_open(answer->out, "rows", '[');
    ranking->count = kept;
}

static void write_function(struct answer *answer, const struct function_cost *row)
{
    struct buffer *out = answer->out;
    json_open(out, nullptr, '{');
    json_function(answer, row->function);
    json_number(out, "calls", row->cost.calls);
    json_number(out, "self_ns", row->cost.self_ns);
    json_number(out, "total_ns", row->cost.total_ns);
    json_number(out, "self_wait_ns", row->cost.self_wait_ns);
    json_number(out, "total_wait_ns", row->cost.total_wait_ns);
    json_number(out, "max_ns", row->max_ns);
    if (row->estimated || row->total_estimated)
        json_flag(out, "estimated", true);
    json_close(out, '}');
}

bool answer_functions(struct answer *answer)
{
    const char *sort = question_text(answer->question, "sort");
    uint64_t reversal = *sort == '-' ? UINT64_MAX : 0;
    sort += *sort == '-';
    struct ranking ranking = {};
    vec_each (row, query_functions(answer->query))
        if (answer->function ? row->function == answer->function
                             : answer_finds(answer, row->function))
            vec_push(&ranking, {function_rank(answer, row, sort) ^ reversal, row});
    open_rows(answer, &ranking);
    vec_each (ranked, &ranking)
        write_function(answer, ranked->item);
    text_append(answer->out, "]}");
    vec_free(&ranking);
    return true;
}

bool answer_calls(struct answer *answer)
{
    uint32_t function = answer->function;
    struct ranking ranking = {};
    vec_each (edge, query_call_edges(answer->query))
        if (!function || edge->caller == function || edge->callee == function)
            vec_push(&ranking, {~edge->total_ns, edge});
    open_rows(answer, &ranking);
    vec_each (ranked, &ranking) {
        const struct call_edge *edge = ranked->item;
        uint64_t row[] = {edge->caller, edge->callee, edge->calls, edge->total_ns,
                          edge->total_wait_ns};
        json_numbers(answer->out, row, COUNT_OF(row));
    }
    json_close(answer->out, ']');
    struct function_list list;
    function_list_open(&list, answer);
    vec_each (ranked, &ranking) {
        const struct call_edge *edge = ranked->item;
        function_list_add(&list, edge->caller);
        function_list_add(&list, edge->callee);
    }
    text_append(answer->out, "]}");
    vec_free(&ranking);
    return true;
}
