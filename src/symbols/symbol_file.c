#include "symbols/symbol_file.h"

#include "binary/elf_debug.h"
#include "os/file.h"
#include "os/folder.h"

static struct symbol_file *read_headers(struct symbol_file *file, const char *path,
                                        struct span contents, struct error *err)
{
    file->path = arena_text(&file->arena, span_of_text(path));
    if (binary_init(&file->binary, contents, err))
        return file;
    error_prefix(err, "cannot read symbols from %s", path);
    symbol_file_close(file);
    return NULL;
}

struct symbol_file *symbol_file_of_mapping(const char *path, struct span mapping,
                                           struct span contents, struct error *err)
{
    struct symbol_file *file = memory_zeroed(1, sizeof *file);
    file->mapping = mapping;
    return read_headers(file, path, contents, err);
}

struct symbol_file *symbol_file_open(const char *path, struct error *err)
{
    struct folder_entry entry = {0};
    os_describe_path(path, &entry);
    struct span mapping;
    if (!os_map_file(path, &mapping, err))
        return NULL;
    struct symbol_file *file = symbol_file_of_mapping(path, mapping, mapping, err);
    if (file)
        file->modified_unix_ns = entry.modified_unix_ns;
    return file;
}

struct symbol_file *symbol_file_of_mini_debug_info(const char *path, const struct elf *elf,
                                                   struct error *err)
{
    struct buffer unpacked = {0};
    err->message[0] = 0;
    if (!elf_unpack_mini_debug_info(elf, &unpacked, err))
        error_prefix(err, "%s is damaged", path);
    if (!unpacked.items)
        return NULL;
    struct symbol_file *file = memory_zeroed(1, sizeof *file);
    file->unpacked = unpacked;
    return read_headers(file, path, buffer_view(&unpacked), err);
}

void symbol_file_close(struct symbol_file *file)
{
    if (!file)
        return;
    binary_deinit(&file->binary);
    os_unmap_file(file->mapping);
    vec_free(&file->unpacked);
    arena_free(&file->arena);
    free(file);
}
