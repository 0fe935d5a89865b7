// What the fuzzers of symbol readers do with whatever was read: they use all of it.
#pragma once

#include "base/buffer.h"
#include "binary/line_table.h"
#include "binary/name_table.h"
#include "fuzzer.h"

static inline void check_names(struct name_table table, struct name_builder *builder)
{
    for (size_t i = 0; i < table.count; i++) {
        if (i && table.entries[i - 1].address >= table.entries[i].address)
            abort();
        fuzz_touch(name_table_find(&table, table.entries[i].address).symbol);
    }
    name_builder_free(builder);
}

static inline void check_place(struct line_table table, uint64_t address)
{
    struct source_frame frames[SOURCE_MAX_FRAMES];
    for (size_t count = line_table_frames(table, address, frames); count--;) {
        fuzz_touch(frames[count].symbol);
        fuzz_touch(frames[count].file);
    }
    fuzz_touch(line_table_definition(table, address).file);
}

// Packs the unit and looks into it. Leaves the builder empty.
static inline void check_lines(struct line_builder *builder)
{
    struct buffer pool = {};
    VEC(uint32_t) offsets = {};
    buffer_text(&pool, "");
    vec_push(&offsets, 0);
    vec_each (string, &builder->strings) {
        vec_push(&offsets, (uint32_t)pool.count);
        buffer_bytes(&pool, string->data, string->size);
        buffer_text(&pool, "");
    }
    struct arena arena = {};
    struct line_packer packer = {};
    struct line_table table = {line_table_pack(&arena, &packer, builder, offsets.items),
                               buffer_view(&pool)};
    for (size_t i = 0; i < builder->rows.count; i += 7)
        check_place(table, builder->rows.items[i].address);
    line_packer_free(&packer);
    arena_free(&arena);
    vec_free(&offsets);
    vec_free(&pool);
    line_builder_clear(builder);
}
