#include "symbols/string_pool.h"

#include "base/cursor.h"

// Large, since pages that are never touched cost nothing, and each growth leaves a copy behind.
enum { FIRST_CAPACITY = 16 << 20 };

// Strings with equal hashes take the following keys.
static uint32_t *slot_for(struct string_pool *pool, struct span string, uint64_t hash)
{
    for (;; hash++) {
        uint32_t *slot = table_slot(&pool->by_hash, hash);
        if (!*slot || (span_equal(span_slice(pool->text, *slot, string.size), string) &&
                       !pool->text.data[*slot + string.size]))
            return slot;
    }
}

static void grow(struct string_pool *pool, size_t wanted)
{
    pool->capacity = max_u64(FIRST_CAPACITY, wanted * 2);
    pool->writable = arena_alloc(&pool->arena, pool->capacity, 1);
    if (pool->text.size)
        memcpy(pool->writable, pool->text.data, pool->text.size);
    pool->text = (struct span){pool->writable, max_u64(pool->text.size, 1)};
}

static void adopt_text(struct string_pool *pool)
{
    grow(pool, pool->text.size);
    for (struct cursor in = cursor_at(pool->text, 1); cursor_left(&in);) {
        uint32_t offset = (uint32_t)in.offset;
        struct span string = span_of_text(cursor_text(&in));
        *slot_for(pool, string, hash_bytes(string)) = offset;
    }
}

uint32_t string_pool_add(struct string_pool *pool, struct span string, uint64_t hash)
{
    if (!pool->writable)
        adopt_text(pool);
    size_t end = pool->text.size + string.size + 1;
    if (end > UINT32_MAX)
        return 0;
    uint32_t *slot = slot_for(pool, string, hash);
    if (!*slot) {
        if (end > pool->capacity)
            grow(pool, end);
        *slot = (uint32_t)pool->text.size;
        memcpy(pool->writable + *slot, string.data, string.size);
        pool->text.size = end;
    }
    return *slot;
}

void string_pool_free(struct string_pool *pool)
{
    table_free(&pool->by_hash);
    arena_free(&pool->arena);
}
