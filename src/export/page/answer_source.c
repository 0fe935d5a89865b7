// A function's source. The page names a function, never a file: the only files read are those that
// the debug information gives.
#include "export/page/answer_parts.h"
#include "os/file.h"
#include "os/folder.h"

enum { MOST_BYTES = 1 << 20 };

// What is left after that many lines.
static struct span skip_lines(struct span text, uint64_t lines)
{
    while (lines-- && text.size) {
        const uint8_t *end = memchr(text.data, '\n', text.size);
        size_t length = end ? (size_t)(end - text.data) + 1 : text.size;
        text = span_slice(text, length, text.size - length);
    }
    return text;
}

static void write_excerpt(struct answer *answer, struct source_place place, struct span contents)
{
    uint64_t first_line = place.line - min_u64(place.line, answer->limit / 10 + 1) + 1;
    struct span excerpt = skip_lines(contents, first_line - 1);
    excerpt.size = min_u64(excerpt.size - skip_lines(excerpt, answer->limit).size, MOST_BYTES);
    json_number(answer->out, "first_line", first_line);
    json_text(answer->out, "text", arena_text(&answer->scratch, excerpt));

    struct folder_entry file;
    uint64_t recorded_ns = analysis_profile(answer->analysis)->run.started_unix_ns;
    if (os_describe_path(place.file, &file) && file.modified_unix_ns > recorded_ns)
        json_flag(answer->out, "changed", true);
}

bool answer_source(struct answer *answer)
{
    struct source_place place = analysis_function_source(answer->analysis, answer->function);
    struct buffer *out = answer->out;
    struct span contents;
    struct error reason;
    json_open(out, nullptr, '{');
    json_text(out, "file", place.file);
    json_number(out, "line", place.line);
    if (!*place.file) {
        json_text(out, "missing",
                  "No debug information places this function. Build with -g, or give the folder "
                  "that holds it with --symbols.");
    } else if (!os_map_file(place.file, &contents, &reason)) {
        json_text(out, "missing", reason.message);
    } else {
        write_excerpt(answer, place, contents);
        os_unmap_file(contents);
    }
    json_close(out, '}');
    return true;
}
