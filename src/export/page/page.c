#include "export/page/page.h"

#include "base/text.h"
#include "export/page/files.h"

static bool has_suffix(const struct page_file *file, const char *suffix)
{
    return strcmp(strrchr(file->name, '.'), suffix) == 0;
}

static void append_styles(struct buffer *out)
{
    for (const struct page_file *file = page_files; file->name; file++) {
        if (!has_suffix(file, ".css"))
            continue;
        text_append(out, "<style>\n");
        text_append(out, file->text);
        text_append(out, "</style>\n");
    }
}

// Each module is a data: URL in an import map, so the modules need no bundler to share one file.
static void append_modules(struct buffer *out)
{
    const char *separator = "";
    text_append(out, "<script type=\"importmap\">{\"imports\": {");
    for (const struct page_file *file = page_files; file->name; file++) {
        if (!has_suffix(file, ".js"))
            continue;
        buffer_printf(out, "%s\n\"weft/%s\": \"data:text/javascript,", separator, file->name);
        for (const uint8_t *byte = (const uint8_t *)file->text; *byte; byte++) {
            if (*byte < ' ' || *byte > '~' || strchr("\"#%<?\\", *byte))
                buffer_printf(out, "%%%02X", *byte);
            else
                buffer_bytes(out, byte, 1);
        }
        buffer_printf(out, "//%%23 sourceURL=weft/%s\"", file->name);
        separator = ",";
    }
    text_append(out, "}}</script>\n");
}

void page_write(struct buffer *out, struct span answers)
{
    const struct page_file *frame = page_files;
    while (!has_suffix(frame, ".html"))
        frame++;
    const char *start = frame->text, *head_end = strstr(start, "</head>");

    buffer_bytes(out, start, (size_t)(head_end - start));
    append_styles(out);
    append_modules(out);
    if (answers.size) {
        text_append(out, "<script type=\"application/json\" id=\"answers\">");
        buffer_bytes(out, answers.data, answers.size);
        text_append(out, "</script>\n");
    }
    text_append(out, head_end);
}
