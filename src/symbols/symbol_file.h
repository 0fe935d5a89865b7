// An open file that may hold symbols.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "binary/binary.h"

struct symbol_file {
    const char *path; // For messages: a download has its URL here.
    struct binary binary;
    uint64_t modified_unix_ns;
    bool is_download;
    struct span mapping;
    struct buffer unpacked;
    struct arena arena;
};

// Each gives null on failure, with a message that names the file.
struct symbol_file *symbol_file_open(const char *path, struct error *err);

// `contents` lie in `mapping`, which the file takes over, even on failure.
struct symbol_file *symbol_file_of_mapping(const char *path, struct span mapping,
                                           struct span contents, struct error *err);

// Gives null and an empty message when `elf` has no MiniDebugInfo.
struct symbol_file *symbol_file_of_mini_debug_info(const char *path, const struct elf *elf,
                                                   struct error *err);

bool symbol_file_is_map(const char *path); // One of Delphi's.

void symbol_file_close(struct symbol_file *file); // Takes null too.

// A key for what is derived from the file. The caller frees it.
struct buffer symbol_file_cache_key(const struct symbol_file *file, uint32_t format);
