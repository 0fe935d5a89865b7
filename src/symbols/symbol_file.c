#include "symbols/symbol_file.h"

#include "binary/debug_section.h"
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
    return nullptr;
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
    struct folder_entry entry = {};
    os_describe_path(path, &entry);
    struct span mapping;
    if (!os_map_file(path, &mapping, err))
        return nullptr;
    struct symbol_file *file = symbol_file_of_mapping(path, mapping, mapping, err);
    if (file)
        file->modified_unix_ns = entry.modified_unix_ns;
    return file;
}

struct symbol_file *symbol_file_of_mini_debug_info(const char *path, const struct elf *elf,
                                                   struct error *err)
{
    struct buffer unpacked = {};
    err->message[0] = 0;
    if (!debug_unpack_mini(elf, &unpacked, err))
        error_prefix(err, "%s is damaged", path);
    if (!unpacked.items)
        return nullptr;
    struct symbol_file *file = memory_zeroed(1, sizeof *file);
    file->unpacked = unpacked;
    return read_headers(file, path, buffer_view(&unpacked), err);
}

bool symbol_file_is_map(const char *path)
{
    struct span contents;
    struct error unused;
    bool is_map = os_map_file(path, &contents, &unused) && delphi_map_has_magic(contents);
    os_unmap_file(contents);
    return is_map;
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

// One build has several files, stripped to various degrees, and any of them may get damaged or be
// repaired. So the id is not enough.
struct buffer symbol_file_cache_key(const struct symbol_file *file, uint32_t format)
{
    struct buffer key = {};
    buffer_uint(&key, format, sizeof format);
    buffer_uint(&key, file->binary.bytes.size, sizeof(uint64_t));
    buffer_uint(&key, file->modified_unix_ns, sizeof(uint64_t));
    buffer_bytes(&key, file->binary.id.data, file->binary.id.size);
    if (!file->binary.id.size) {
        struct arena scratch = {};
        const char *resolved = os_resolve_path(&scratch, file->path);
        buffer_text(&key, resolved ? resolved : file->path);
        arena_free(&scratch);
    }
    return key;
}
