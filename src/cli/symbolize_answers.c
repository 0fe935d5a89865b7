#include "cli/symbolize_answers.h"

#include "base/sort.h"
#include "base/table.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/query.h"

#include <inttypes.h>

enum { QUESTIONS_PER_JOB = 256, CHUNK_BYTES = 128 << 10 };

// Names and files recur, so each is demangled and quoted once, and then known by its address.
struct answer_worker {
    struct table known;
    struct buffer texts; // Each is its size, as 4 bytes, and then its bytes.
    struct buffer answers;
    struct arena arena;
};

struct numbered_address {
    uint64_t address, question;
};

// Where an answer lies among those of a worker.
struct answer {
    const struct buffer *answers;
    size_t offset, size;
};

// Addresses are looked up in rising order, since neighbours share most of what is read for them.
struct batch {
    struct answerer *answerer;
    VEC(struct numbered_address) addresses;
    struct answer *answers; // One for each question.
};

struct writer {
    const struct answerer *answerer;
    struct answer_worker *worker;
    struct buffer *out;
};

static void append_quoted(const struct answerer *answerer, struct buffer *out, const char *text)
{
    if (answerer->as_json)
        text_append_json(out, text);
    else
        text_append_printable(out, text);
}

static void write_recurring(struct writer writer, const char *text, bool is_symbol)
{
    struct buffer *texts = &writer.worker->texts;
    uint32_t *offset = table_slot(&writer.worker->known, (uintptr_t)text << 1 | is_symbol);
    uint32_t size;
    if (!*offset) {
        buffer_uint(texts, 0, sizeof size);
        *offset = (uint32_t)texts->count;
        append_quoted(writer.answerer, texts,
                      is_symbol ? demangle(&writer.worker->arena, text) : text);
        size = (uint32_t)(texts->count - *offset);
        memcpy(texts->items + *offset - sizeof size, &size, sizeof size);
    }
    memcpy(&size, texts->items + *offset - sizeof size, sizeof size);
    buffer_bytes(writer.out, texts->items + *offset, size);
}

static void write_name(struct writer writer, const char *symbol, uint64_t address)
{
    if (symbol) {
        write_recurring(writer, symbol, true);
        return;
    }
    struct buffer name = {};
    buffer_printf(&name, "%s+0x%" PRIx64, path_last_part(writer.answerer->path), address);
    append_quoted(writer.answerer, writer.out, text_of(&name));
    vec_free(&name);
}

static void write_place(struct writer writer, struct source_frame frame)
{
    bool as_json = writer.answerer->as_json;
    text_append(writer.out, as_json ? ", \"file\": " : "\n");
    if (frame.file)
        write_recurring(writer, frame.file, false);
    else
        text_append(writer.out, as_json ? "null" : "??");
    text_append(writer.out, as_json ? ", \"line\": " : ":");
    text_append_decimal(writer.out, frame.line);
}

static void write_hexadecimal(struct buffer *out, uint64_t value)
{
    char digits[16];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[value & 15];
    } while (value >>= 4);
    buffer_bytes(out, digits + first, sizeof digits - first);
}

static void write_answer(struct writer writer, uint64_t address)
{
    const struct answerer *answerer = writer.answerer;
    struct source_frame frames[SOURCE_MAX_FRAMES];
    size_t count = 1;
    if (answerer->with_lines)
        count = module_symbols_frames(answerer->module, address, frames);
    else
        frames[0].symbol = module_symbols_function(answerer->module, address, nullptr);
    if (answerer->as_json) {
        text_append(writer.out, "{\"address\": \"0x");
        write_hexadecimal(writer.out, address);
        text_append(writer.out, "\", \"frames\": [");
    }
    for (size_t i = 0; i < count; i++) {
        if (answerer->as_json)
            text_append(writer.out, i ? ", {\"name\": " : "{\"name\": ");
        write_name(writer, frames[i].symbol, address);
        if (answerer->with_lines)
            write_place(writer, frames[i]);
        vec_push(writer.out, answerer->as_json ? '}' : '\n');
    }
    text_append(writer.out, answerer->as_json ? "]}\n" : answerer->with_lines ? "\n" : "");
}

static void prefetch_name(struct module_symbols *module, uint64_t address)
{
    enum { CACHE_LINE_BYTES = 64 };
    uintptr_t symbol = (uintptr_t)module_symbols_function(module, address, nullptr);
    __builtin_prefetch((const void *)symbol);
    __builtin_prefetch((const void *)(symbol + CACHE_LINE_BYTES));
}

static void answer_some(void *context, size_t job, size_t worker_index)
{
    struct batch *batch = context;
    struct answerer *answerer = batch->answerer;
    if (!answerer->workers[worker_index])
        answerer->workers[worker_index] = memory_zeroed(1, sizeof(struct answer_worker));
    struct answer_worker *worker = answerer->workers[worker_index];
    struct buffer *out = &worker->answers;
    size_t end = min_u64((job + 1) * QUESTIONS_PER_JOB, batch->addresses.count);
    // In a loop of their own, the cache misses of a large table overlap.
    for (size_t i = job * QUESTIONS_PER_JOB; i < end; i++)
        prefetch_name(answerer->module, batch->addresses.items[i].address);
    for (size_t i = job * QUESTIONS_PER_JOB; i < end; i++) {
        struct numbered_address next = batch->addresses.items[i];
        size_t offset = out->count;
        write_answer((struct writer){answerer, worker, out}, next.address);
        batch->answers[next.question] = (struct answer){out, offset, out->count - offset};
    }
}

// After this, threads only read from the module.
static void prepare(const struct batch *batch)
{
    struct module_symbols *module = batch->answerer->module;
    module_symbols_function(module, 0, nullptr);
    if (!batch->answerer->with_lines)
        return;
    VEC(uint64_t) addresses = {};
    vec_each (numbered, &batch->addresses)
        vec_push(&addresses, numbered->address);
    module_symbols_prepare_lines(module, addresses.items, addresses.count);
    vec_free(&addresses);
}

static void write_in_order(const struct batch *batch, size_t count, FILE *out)
{
    const char *refusal = batch->answerer->as_json      ? "{\"address\": null, \"frames\": []}\n"
                          : batch->answerer->with_lines ? "??\n??:0\n\n"
                                                        : "??\n";
    struct buffer chunk = {};
    for (size_t i = 0; i < count; i++) {
        struct answer answer = batch->answers[i];
        if (answer.answers)
            buffer_bytes(&chunk, answer.answers->items + answer.offset, answer.size);
        else
            text_append(&chunk, refusal);
        if (chunk.count >= CHUNK_BYTES || i + 1 == count) {
            fwrite(chunk.items, 1, chunk.count, out);
            chunk.count = 0;
        }
    }
    vec_free(&chunk);
}

void answerer_write(struct answerer *answerer, const struct questions *questions, FILE *out)
{
    if (!questions->count)
        return;
    struct batch batch = {answerer,
                          .answers = memory_zeroed(questions->count, sizeof *batch.answers)};
    for (size_t i = 0; i < questions->count; i++)
        if (questions->items[i].is_valid)
            vec_push(&batch.addresses, {questions->items[i].address, i});
    vec_sort_by_leading_u64(&batch.addresses);
    prepare(&batch);
    os_parallel_for((batch.addresses.count + QUESTIONS_PER_JOB - 1) / QUESTIONS_PER_JOB,
                    answer_some, &batch);
    write_in_order(&batch, questions->count, out);
    for (size_t i = 0; i < OS_MAX_WORKERS; i++)
        if (answerer->workers[i])
            answerer->workers[i]->answers.count = 0;
    vec_free(&batch.addresses);
    free(batch.answers);
}

void answerer_free(struct answerer *answerer)
{
    for (size_t i = 0; i < OS_MAX_WORKERS; i++) {
        struct answer_worker *worker = answerer->workers[i];
        if (!worker)
            continue;
        table_free(&worker->known);
        vec_free(&worker->texts);
        vec_free(&worker->answers);
        arena_free(&worker->arena);
        free(worker);
    }
}
