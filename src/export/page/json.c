#include "export/page/answer_parts.h"

void json_next(struct buffer *out)
{
    if (out->count && !strchr("{[:", out->items[out->count - 1]))
        text_append(out, ",");
}

void json_key(struct buffer *out, const char *key)
{
    json_next(out);
    if (key) {
        text_append_json(out, key);
        text_append(out, ":");
    }
}

void json_number(struct buffer *out, const char *key, uint64_t value)
{
    json_key(out, key);
    text_append_decimal(out, value);
}

void json_flag(struct buffer *out, const char *key, bool value)
{
    json_key(out, key);
    text_append(out, value ? "true" : "false");
}

void json_text(struct buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    text_append_json(out, text);
}

void json_open(struct buffer *out, const char *key, char bracket)
{
    json_key(out, key);
    buffer_bytes(out, &bracket, 1);
}

void json_close(struct buffer *out, char bracket)
{
    buffer_bytes(out, &bracket, 1);
}

void json_numbers(struct buffer *out, const uint64_t *values, size_t count)
{
    json_open(out, nullptr, '[');
    for (size_t i = 0; i < count; i++)
        json_number(out, nullptr, values[i]);
    json_close(out, ']');
}

void json_function(struct answer *answer, uint32_t function)
{
    const char *name = analysis_function_name(answer->analysis, function);
    const char *short_name = analysis_function_short_name(answer->analysis, function);
    json_number(answer->out, "function", function);
    json_text(answer->out, "name", name);
    if (strcmp(short_name, name) != 0)
        json_text(answer->out, "short_name", short_name);
    json_text(answer->out, "module", analysis_function_module_name(answer->analysis, function));
}

void function_list_open(struct function_list *list, struct answer *answer)
{
    list->answer = answer;
    list->is_listed = arena_new(&answer->scratch, bool, analysis_function_count(answer->analysis));
    json_open(answer->out, "functions", '[');
}

void function_list_add(struct function_list *list, uint32_t function)
{
    if (list->is_listed[function])
        return;
    list->is_listed[function] = true;
    json_open(list->answer->out, nullptr, '{');
    json_function(list->answer, function);
    json_close(list->answer->out, '}');
}
