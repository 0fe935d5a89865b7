#include "export/page/answer_parts.h"

static void write_node(struct buffer *out, const struct tree_row *node)
{
    const struct cost *cost = &node->cost;
    unsigned marks = node->estimated + 2U * node->lower_bound + 4U * node->folded;
    uint64_t row[] = {node->parent,       node->function,      node->children,
                      cost->calls,        cost->self_ns,       cost->total_ns,
                      cost->self_wait_ns, cost->total_wait_ns, marks};
    json_numbers(out, row, COUNT_OF(row));
}

// The first node stands above the roots, so that a row's id is its index.
static void write_excerpt(struct answer *answer, const struct report *report)
{
    const struct tree_row *rows = report->rows.items;
    struct tree_row all = {.cost = query_call_tree(answer->query)->nodes.items[0].cost};
    all.cost.calls = query_call_tree(answer->query)->calls;
    json_open(answer->out, "nodes", '[');
    write_node(answer->out, &all);
    for (size_t i = 0; i < report->rows.count; i++)
        write_node(answer->out, &rows[i]);
    json_close(answer->out, ']');
    struct function_list list;
    function_list_open(&list, answer);
    for (size_t i = 0; i < report->rows.count; i++)
        function_list_add(&list, rows[i].function);
    json_close(answer->out, ']');
}

static bool answer_tree(struct answer *answer, bool bottom_up)
{
    size_t functions = analysis_function_count(answer->analysis);
    struct excerpt_request request = {
        .bottom_up = bottom_up, .metric = answer->metric, .limit = answer->limit};
    struct number_list path;
    if (!answer_number_list(answer, "path", &path))
        return false;
    request.path.items = arena_new(&answer->scratch, uint32_t, path.count);
    vec_each (function, &path)
        request.path.items[request.path.count++] = (uint32_t)*function;
    if (*question_text(answer->question, "search")) {
        bool *sought = arena_new(&answer->scratch, bool, functions);
        vec_each (row, query_functions(answer->query))
            sought[row->function] = answer_finds(answer, row->function);
        request.sought = sought;
    }

    struct report report;
    uint64_t sought_ns = tree_excerpt_build(&report, answer->query, &request);
    json_open(answer->out, nullptr, '{');
    write_excerpt(answer, &report);
    if (request.sought && !bottom_up)
        json_number(answer->out, "matched_ns", sought_ns);
    json_close(answer->out, '}');
    report_free(&report);
    return true;
}

bool answer_top_down(struct answer *answer)
{
    return answer_tree(answer, false);
}

bool answer_bottom_up(struct answer *answer)
{
    return answer_tree(answer, true);
}
