#include "symbols/query.h"

#include "os/folder.h"

static struct span code_of(const struct elf *elf)
{
    return elf_section_view(elf, elf_find_section(elf, ".text"));
}

void symbol_query_describe_elf(struct symbol_query *query, const struct elf *elf)
{
    query->id = elf_build_id(elf);
    query->link = elf_debug_link(elf);
    query->code = code_of(elf);
}

static bool is_same_build(const struct symbol_query *query, const struct binary *binary)
{
    if (query->id.size || binary->id.size)
        return span_equal(query->id, binary->id);
    if (query->code.size && span_equal(query->code, code_of(&binary->elf)))
        return true;
    return query->link.name && query->link.crc == elf_debug_link_crc(binary->bytes);
}

struct symbol_file *symbol_query_judge(const struct symbol_query *query, struct symbol_file *file)
{
    const struct binary *binary = &file->binary;
    const char *name = path_last_part(query->module_path);
    bool can_tell = query->id.size || binary->id.size || query->link.name ||
                    (query->code.size && code_of(&binary->elf).size);
    if (binary->cut_short)
        symbol_note(query->notes, "%s is cut short or damaged, so it was not used", file->path);
    else if (!can_tell)
        symbol_note(query->notes,
                    "%s was not used: nothing shows that it belongs to this build of %s. Link "
                    "with --build-id",
                    file->path, name);
    else if (!is_same_build(query, binary))
        symbol_note(query->notes, "%s belongs to another build of %s, so it was not used",
                    file->path, name);
    else if (query->need == SYMBOL_NEED_NAMES ? binary->has_names : binary->has_lines)
        return file;
    symbol_file_close(file);
    return NULL;
}

struct symbol_file *symbol_query_try(const struct symbol_query *query, const char *path)
{
    struct folder_entry entry;
    if (!os_describe_path(path, &entry) || entry.is_folder)
        return NULL;
    struct error err;
    struct symbol_file *file = symbol_file_open(path, &err);
    if (file)
        return symbol_query_judge(query, file);
    symbol_note(query->notes, "%s", err.message);
    return NULL;
}

void symbol_note(struct interner *notes, const char *format, ...)
{
    struct arena scratch = {0};
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(&scratch, format, args);
    va_end(args);
    interner_add(notes, span_of_text(arena_printf(&scratch, "%s.", text)));
    arena_free(&scratch);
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

char *path_folder(struct arena *owner, const char *path)
{
    int length = (int)(path_last_part(path) - path);
    return length ? arena_printf(owner, "%.*s", length - 1, path) : arena_printf(owner, ".");
}
