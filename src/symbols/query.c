#include "symbols/query.h"

#include "binary/code_id.h"
#include "os/folder.h"
#include "symbols/download.h"

#define OTHER_BUILD "%s belongs to another build of %s, so it was not used"

void symbol_query_describe(struct symbol_query *query, const struct binary *binary)
{
    query->id = binary->id;
    query->link = debug_link_read(binary_section_view(binary, ".gnu_debuglink"));
    query->own = binary;
    query->program = binary->format == BINARY_PE ? &binary->pe : nullptr;
    if (!query->program)
        query->pdb_path = nullptr;
    else if (*binary->pe.pdb_path)
        query->pdb_path = binary->pe.pdb_path;
}

static bool has_same_code(const struct symbol_query *query, const struct binary *binary)
{
    if (!query->own)
        return binary_is_build(binary, query->code_id);
    return span_equal(binary_section_view(query->own, ".text"),
                      binary_section_view(binary, ".text"));
}

static bool is_map_of_program(const struct symbol_query *query, struct symbol_file *file)
{
    const char *name = path_last_part(query->module_path);
    if (!query->program)
        symbol_note(query->notes, "%s was not used, since a map is of use only with %s itself",
                    file->path, name);
    else if (!file->binary.has_names)
        symbol_note(query->notes, "%s lists no names. Set the linker's map file to Detailed (-GD)",
                    file->path);
    else if (!delphi_map_place(&file->binary.map, query->program))
        symbol_note(query->notes, OTHER_BUILD, file->path, name);
    else
        return true;
    return false;
}

bool symbol_query_is_same_build(const struct symbol_query *query, struct symbol_file *file)
{
    const struct binary *binary = &file->binary;
    const char *name = path_last_part(query->module_path);
    bool has_id = query->id.size || binary->id.size;
    bool has_code =
        (query->own || query->code_id.size) && binary_section_view(binary, ".text").size;
    if (binary->cut_short) {
        symbol_note(query->notes, "%s is cut short or damaged, so it was not used", file->path);
        return false;
    }
    if (binary->format == BINARY_MAP)
        return is_map_of_program(query, file);
    if (!has_id && !has_code && !query->link.name) {
        symbol_note(query->notes,
                    "%s was not used: nothing shows that it belongs to this build of %s. Link "
                    "with --build-id",
                    file->path, name);
        return false;
    }
    bool is_same = has_id     ? span_equal(query->id, binary->id)
                   : has_code ? has_same_code(query, binary)
                              : query->link.crc == debug_link_crc(binary->bytes);
    if (!is_same)
        symbol_note(query->notes, OTHER_BUILD, file->path, name);
    return is_same;
}

bool symbol_file_meets(const struct symbol_file *file, enum symbol_need need)
{
    return need == SYMBOL_NEED_NAMES ? file->binary.has_names : file->binary.has_lines;
}

struct symbol_file *symbol_query_try(const struct symbol_query *query, const char *path)
{
    struct folder_entry entry;
    if (!os_describe_path(path, &entry) || entry.is_folder)
        return nullptr;
    struct error err;
    struct symbol_file *file = symbol_file_open(path, &err);
    if (!file)
        symbol_note(query->notes, "%s", err.message);
    else if (symbol_query_is_same_build(query, file) && symbol_file_meets(file, query->need))
        return file;
    symbol_file_close(file);
    return nullptr;
}

void symbol_note(struct interner *notes, const char *format, ...)
{
    struct arena scratch = {};
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(&scratch, format, args);
    va_end(args);
    interner_add(notes, span_of_text(arena_printf(&scratch, "%s.", text)));
    arena_free(&scratch);
}

bool symbol_blame_damage(struct error *err, const struct symbol_file *file)
{
    download_forget(file);
    return error_prefix(err, "%s is damaged", file->path);
}

char *symbol_id_text(struct arena *owner, struct span id)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_alloc(owner, id.size * 2 + 1, 1);
    for (size_t i = 0; i < id.size; i++) {
        text[i * 2] = digits[id.data[i] >> 4];
        text[i * 2 + 1] = digits[id.data[i] & 15];
    }
    return text;
}

const char *path_last_part(const char *path)
{
    const char *part = path + strlen(path);
    while (part > path && part[-1] != '/' && part[-1] != '\\')
        part--;
    return part;
}

const char *path_with_suffix(struct arena *owner, const char *path, const char *suffix)
{
    const char *dot = strrchr(path_last_part(path), '.');
    return arena_printf(owner, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                        suffix);
}

char *path_folder(struct arena *owner, const char *path)
{
    int length = (int)(path_last_part(path) - path);
    return length ? arena_printf(owner, "%.*s", length - 1, path) : arena_printf(owner, ".");
}

const char *path_join(struct arena *owner, const char *folder, const char *path)
{
    bool is_absolute = path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
    return is_absolute || !*folder ? path : arena_printf(owner, "%s/%s", folder, path);
}
