#include "symbols/debug_file.h"

#include "symbols/find_local.h"

struct debug_file debug_file_find(const struct binary *binary, const char *path)
{
    struct interner unused_notes = {};
    struct symbol_query query = {
        .need = SYMBOL_NEED_NAMES, .module_path = path, .notes = &unused_notes};
    symbol_query_describe(&query, binary);
    struct symbol_file *file = find_on_system(&query);
    interner_free(&unused_notes);
    if (file)
        return (struct debug_file){file, file->path, false};
    struct error unused;
    file = symbol_file_of_mini_debug_info(path, &binary->elf, &unused);
    return file ? (struct debug_file){file, "MiniDebugInfo", true} : (struct debug_file){};
}
