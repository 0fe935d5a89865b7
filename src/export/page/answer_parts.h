// Shared by the files that write answers.
#pragma once

#include "analysis/tree_excerpt.h"
#include "base/text.h"
#include "export/page/answers.h"

struct answer {
    const struct question *question;
    struct analysis *analysis;
    struct query *query;
    struct buffer *out;
    struct error *err;
    struct arena scratch;

    // The parameters that several questions share.
    size_t limit;
    enum metric metric;
    uint32_t function; // `id`; 0 when it is not given.
};

// `value` keeps its default when the parameter is not given.
bool answer_number(struct answer *answer, const char *name, uint64_t most, uint64_t *value);

// Whole numbers with dots between. The list lives in the scratch arena.
struct number_list {
    int64_t *items;
    size_t count;
};
bool answer_number_list(struct answer *answer, const char *name, struct number_list *list);

// Whether the function's name holds the `search` parameter, in either case.
bool answer_finds(struct answer *answer, uint32_t function);

// Each starts with a comma, unless it is the first in its object or array.
void json_next(struct buffer *out);
void json_key(struct buffer *out, const char *key);
void json_number(struct buffer *out, const char *key, uint64_t value);
void json_flag(struct buffer *out, const char *key, bool value);
void json_text(struct buffer *out, const char *key, const char *text);
void json_open(struct buffer *out, const char *key, char bracket); // The key may be null.
void json_close(struct buffer *out, char bracket);
void json_numbers(struct buffer *out, const uint64_t *values, size_t count);
void json_function(struct answer *answer, uint32_t function); // Its number, names and module.

// Opens the array "functions", in which each function that is added is described once.
struct function_list {
    struct answer *answer;
    bool *is_listed;
};
void function_list_open(struct function_list *list, struct answer *answer);
void function_list_add(struct function_list *list, uint32_t function);

bool answer_overview(struct answer *answer);
bool answer_totals(struct answer *answer);
bool answer_functions(struct answer *answer);
bool answer_calls(struct answer *answer);
bool answer_source(struct answer *answer);
bool answer_top_down(struct answer *answer);
bool answer_bottom_up(struct answer *answer);
bool answer_timeline(struct answer *answer);
