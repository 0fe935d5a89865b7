// What the page asks, answered in JSON. web/types.d.ts describes the answers.
#pragma once

#include "analysis/query.h"
#include "base/buffer.h"

struct parameter {
    const char *name, *value;
};

struct question {
    const char *name;
    const struct parameter *parameters;
    size_t parameter_count;
};

// A parameter's value; "" when it is not given.
const char *question_text(const struct question *question, const char *name);

// Whether the answer depends on a selection. The others need only the query's analysis.
bool question_needs_selection(const struct question *question);

// Appends the answer. On failure `out` is as it was.
bool answer_question(struct query *query, const struct question *question, struct buffer *out,
                     struct error *err);
