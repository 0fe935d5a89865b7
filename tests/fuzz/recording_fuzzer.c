// The input is one part's plain columns, each after its 16-bit size, so that changes get past the
// checksum and the compression. The same bytes are also tried as a whole file.
#include "analysis/view.h"
#include "fuzzer.h"
#include "profile/part.h"

static void ask_every_view(struct analysis *analysis, const char *option, const char *value)
{
    struct error err;
    struct selection selection = {};
    selection_set(&selection, option, value, &err);
    struct query *query = query_new(analysis, &selection);
    for (const struct view *const *view = views; *view; view++) {
        struct report report;
        struct buffer out = {};
        if (!report_build(&report, *view, query, &(struct view_options){.limit = 1000}, &err))
            continue;
        report_write_json(&report, &out, nullptr);
        vec_free(&out);
        report_free(&report);
    }
    query_free(query);
    selection_free(&selection);
}

static void read_recording(struct span bytes)
{
    struct error err;
    struct profile *profile = profile_parse(bytes, "fuzzed.weft", &err);
    if (!profile)
        return;
    struct analysis *analysis = analysis_new(profile);
    ask_every_view(analysis, "from", "0");
    ask_every_view(analysis, "function", "*a*");
    analysis_close(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static ZSTD_CCtx *zstd;
    if (!zstd)
        zstd = ZSTD_createCCtx();
    struct buffer file = {}, columns[FORMAT_COLUMNS] = {};
    struct cursor in = cursor_at((struct span){data, size}, 0);
    for (size_t i = 0; i < FORMAT_COLUMNS; i++) {
        struct span column = cursor_take(&in, cursor_u16(&in));
        buffer_bytes(&columns[i], column.data, column.size);
    }
    buffer_bytes(&file, FORMAT_MAGIC, FORMAT_MAGIC_BYTES);
    buffer_uint(&file, FORMAT_VERSION, sizeof(uint32_t));
    if (part_write(&file, zstd, columns))
        read_recording(buffer_view(&file));
    read_recording((struct span){data, size});
    for (size_t i = 0; i < FORMAT_COLUMNS; i++)
        vec_free(&columns[i]);
    vec_free(&file);
    return 0;
}
