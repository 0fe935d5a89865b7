// Rows as JSON and as CSV, by their columns.
#include "analysis/view_parts.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum { DRAIN_BYTES = 256 * 1024 };

struct output {
    struct buffer *out;
    FILE *drain;
    struct analysis *analysis;
    bool lines;
    void (*put_text)(struct buffer *out, const char *text);
    const char *null;
    struct stack stack;
};

static void drain_past(struct output *output, size_t bytes)
{
    if (!output->drain || output->out->count <= bytes)
        return;
    fwrite(output->out->items, 1, output->out->count, output->drain);
    output->out->count = 0;
}

static bool is_shown(const struct output *output, const struct column *column)
{
    return output->lines || (column->type != COLUMN_FILE && column->type != COLUMN_LINE);
}

static void put_known_text(struct output *output, const char *text)
{
    if (text)
        output->put_text(output->out, text);
    else
        text_append(output->out, output->null);
}

static void put_known_number(struct output *output, uint64_t number)
{
    if (number)
        text_append_decimal(output->out, number);
    else
        text_append(output->out, output->null);
}

// Any column but a stack or a list.
static void put_plain(struct output *output, const struct column *column, const void *row)
{
    const void *field = (const char *)row + column->offset;
    struct analysis *analysis = output->analysis;
    switch (column->type) {
    case COLUMN_TEXT:
        put_known_text(output, *(const char *const *)field);
        break;
    case COLUMN_FLAG:
        text_append(output->out, *(const bool *)field ? "true" : "false");
        break;
    case COLUMN_OPTIONAL:
    case COLUMN_KNOWN_NS:
        put_known_number(output, column_number(column, row));
        break;
    case COLUMN_CHANGE:
        buffer_printf(output->out, "%" PRId64, *(const int64_t *)field);
        break;
    case COLUMN_REAL:
        if (isfinite(*(const double *)field))
            buffer_printf(output->out, "%.6g", *(const double *)field);
        else
            text_append(output->out, output->null);
        break;
    case COLUMN_FUNCTION:
        put_known_text(output, analysis_function_name(analysis, *(const uint32_t *)field));
        break;
    case COLUMN_MODULE:
        put_known_text(output, analysis_function_module_name(analysis, *(const uint32_t *)field));
        break;
    case COLUMN_FILE: {
        const char *file = analysis_function_source(analysis, *(const uint32_t *)field).file;
        put_known_text(output, *file ? file : nullptr);
        break;
    }
    case COLUMN_LINE:
        put_known_number(output, analysis_function_source(analysis, *(const uint32_t *)field).line);
        break;
    default:
        text_append_decimal(output->out, column_number(column, row));
    }
}

// Replaces the output's stack with the column's. False when that is not known.
static bool load_stack(struct output *output, const struct column *column, const void *row)
{
    uint32_t path = (uint32_t)column_number(column, row);
    if (path != PATH_UNKNOWN)
        analysis_stack(output->analysis, path, &output->stack);
    return path != PATH_UNKNOWN;
}

static void put_json_stack(struct output *output)
{
    vec_push(output->out, '[');
    vec_each (function, &output->stack) {
        if (function > output->stack.items)
            vec_push(output->out, ',');
        text_append_json(output->out, analysis_function_name(output->analysis, *function));
    }
    vec_push(output->out, ']');
}

static void put_json_list(struct output *output, const struct row_type *type, struct row_list rows,
                          const char *row_start);

static void put_json_value(struct output *output, const struct column *column, const void *row)
{
    if (column->type == COLUMN_LIST)
        put_json_list(output, column->inner,
                      *(const struct row_list *)((const char *)row + column->offset), "");
    else if (column->type != COLUMN_STACK)
        put_plain(output, column, row);
    else if (load_stack(output, column, row))
        put_json_stack(output);
    else
        text_append(output->out, "null");
}

static void put_json_row(struct output *output, const struct column *columns, const void *row)
{
    if (!columns[1].name) {
        put_json_value(output, columns, row);
        return;
    }
    for (const struct column *column = columns; column->name; column++) {
        if (!is_shown(output, column))
            continue;
        buffer_bytes(output->out, column == columns ? "{\"" : ",\"", 2);
        text_append(output->out, column->name);
        buffer_bytes(output->out, "\":", 2);
        put_json_value(output, column, row);
    }
    vec_push(output->out, '}');
}

static void put_json_list(struct output *output, const struct row_type *type, struct row_list rows,
                          const char *row_start)
{
    vec_push(output->out, '[');
    for (size_t i = 0; i < rows.count; i++) {
        if (i)
            vec_push(output->out, ',');
        text_append(output->out, row_start);
        put_json_row(output, type->columns, row_at(type, rows, i));
        drain_past(output, DRAIN_BYTES);
    }
    vec_push(output->out, ']');
}

static struct output json_output(const struct report *report, struct buffer *out, FILE *drain)
{
    return (struct output){.out = out,
                           .drain = drain,
                           .analysis = report->query->analysis,
                           .lines = report->options.lines,
                           .put_text = text_append_json,
                           .null = "null"};
}

static void put_json_number(struct buffer *out, const char *name, uint64_t number)
{
    buffer_printf(out, ",\"%s\":", name);
    text_append_decimal(out, number);
}

static const struct column note_columns[] = {{"note", COLUMN_TEXT, 0, nullptr}, {}};
const struct row_type note_type = {sizeof(char *), note_columns};

void rows_write_json(const char *key, const struct row_type *type, struct row_list rows,
                     struct buffer *out, FILE *drain)
{
    struct output output = {out, drain, .put_text = text_append_json, .null = "null"};
    buffer_printf(out, "\"%s\":", key);
    put_json_list(&output, type, rows, "\n");
}

void row_write_json(const struct column *columns, const void *row, struct buffer *out)
{
    put_json_row(&(struct output){out, .put_text = text_append_json, .null = "null"}, columns, row);
}

void report_write_json(const struct report *report, struct buffer *out, FILE *drain)
{
    struct output output = json_output(report, out, drain);
    text_append(out, "{\"rows\":");
    put_json_list(&output, &report->view->row_type, report->rows, "\n");
    text_append(out, ",\n\"notes\":");
    put_json_list(&output, &note_type, (struct row_list){report->notes.items, report->notes.count},
                  "\n");
    if (report->thread_states.count) {
        text_append(out, ",\n\"interrupted\":");
        put_json_list(&output, &stacks_view.row_type, report->thread_states, "\n");
    }
    buffer_printf(out, ",\n\"view\":\"%s\",\"command\":", report->view->name);
    text_append_json(out, report->query->profile->run.command);
    put_json_number(out, "start_ns", report->query->extent.start_ns);
    put_json_number(out, "end_ns", report->query->extent.end_ns);
    put_json_number(out, "captured_ns", report->query->extent.captured_ns);
    put_json_number(out, "rows_left_out", report->rows_left_out);
    text_append(out, "}\n");
    drain_past(&output, 0);
    vec_free(&output.stack);
}

// A stack is its names with " > " between them, and a list is its JSON.
static void put_csv_value(const struct report *report, struct output *output,
                          const struct column *column, const void *row)
{
    struct buffer field = {};
    if (column->type == COLUMN_LIST) {
        struct output inner = json_output(report, &field, nullptr);
        put_json_value(&inner, column, row);
        vec_free(&inner.stack);
    } else if (column->type != COLUMN_STACK) {
        put_plain(output, column, row);
    } else if (load_stack(output, column, row)) {
        vec_each (function, &output->stack)
            buffer_printf(&field, "%s%s", field.count ? " > " : "",
                          analysis_function_name(output->analysis, *function));
    }
    if (field.count)
        text_append_csv(output->out, text_of(&field));
    vec_free(&field);
}

void report_write_csv(const struct report *report, struct buffer *out, FILE *drain)
{
    const struct row_type *type = &report->view->row_type;
    struct output output = json_output(report, out, drain);
    output.put_text = text_append_csv;
    output.null = "";
    for (const struct column *column = type->columns; column->name; column++)
        if (is_shown(&output, column))
            buffer_printf(out, "%s%s", column == type->columns ? "" : ",", column->name);
    vec_push(out, '\n');
    for (size_t i = 0; i < report->rows.count; i++) {
        for (const struct column *column = type->columns; column->name; column++) {
            if (!is_shown(&output, column))
                continue;
            if (column != type->columns)
                vec_push(out, ',');
            put_csv_value(report, &output, column, row_at(type, report->rows, i));
        }
        vec_push(out, '\n');
        drain_past(&output, DRAIN_BYTES);
    }
    drain_past(&output, 0);
    vec_free(&output.stack);
}
