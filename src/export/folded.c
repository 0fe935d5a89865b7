// One line a path, "main;parse;lex 1200", as flamegraph.pl, inferno and speedscope read it.
#include "base/text.h"
#include "export/stack_bytes.h"

// The format has no escapes, so a semicolon in a name (Rust's `[u8; 4]`) becomes a colon.
static void encode_frame(void *context, uint32_t function, struct buffer *out)
{
    struct export_job *job = context;
    size_t start = out->count;
    text_append_printable(out, analysis_function_name(job->analysis, function));
    for (size_t i = start; i < out->count; i++)
        if (out->items[i] == ';')
            out->items[i] = ':';
    vec_push(out, ';');
}

static void write_line(void *context, const struct call_node *node, struct span stack)
{
    struct export_job *job = context;
    struct buffer *out = &job->sink.out;
    uint64_t value = metric_own(job->options.metric, &node->cost);
    if (!value)
        return;
    buffer_bytes(out, stack.data, stack.size - 1);
    vec_push(out, ' ');
    text_append_decimal(out, value);
    vec_push(out, '\n');
}

bool export_folded(struct export_job *job, struct error *)
{
    static const struct stack_encoding encoding = {encode_frame, .visit = write_line};
    each_encoded_stack(job, &encoding, job);
    return true;
}
