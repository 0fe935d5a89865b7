#include "cli/pattern_file.h"

#include "base/text.h"

#include <stdio.h>

enum { MAX_FILE_BYTES = 64 << 20 };

// It may be a pipe, as in @<(nm ...).
static bool read_text(const char *path, struct buffer *text, struct error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set_errno(err, "cannot open %s", path);
    char piece[4096];
    for (size_t size;
         text->count <= MAX_FILE_BYTES && (size = fread(piece, 1, sizeof piece, file));)
        buffer_bytes(text, piece, size);
    bool is_read = !ferror(file) || error_set_errno(err, "cannot read %s", path);
    fclose(file);
    if (is_read && text->count > MAX_FILE_BYTES)
        return error_set(err, "%s is over 64 MB, which is too much for a list of patterns", path);
    return is_read && (strlen(text_of(text)) == text->count ||
                       error_set(err, "%s is not UTF-8 text; save it as that", path));
}

const char **read_pattern_file(struct arena *owner, const char *path, struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct buffer text = {};
    VEC(const char *) patterns = {};
    bool is_read = read_text(path, &text, err);
    const char *line = is_read ? text_of(&text) : "";
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    for (; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        while (line[length - 1] == ' ' || line[length - 1] == '\t')
            length--;
        if (*line != '#')
            vec_push(&patterns, arena_text(owner, (struct span){(const uint8_t *)line, length}));
    }
    is_read = is_read && (patterns.count || error_set(err, "%s holds no pattern", path));
    vec_push(&patterns, nullptr);
    const char **list =
        is_read ? arena_copy(owner, patterns.items, patterns.count * sizeof *list) : nullptr;
    vec_free(&patterns);
    vec_free(&text);
    return list;
}
