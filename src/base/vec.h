// Growable arrays on the heap. A zeroed one is empty. The macros evaluate `vec` more than once.
#pragma once

#include "base/memory.h"
#include "base/span.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *vec_grown(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = max_u64(wanted, *capacity + *capacity / 2 + 8);
    return memory_resize(items, *capacity, item_size);
}

#define vec_item_size(vec) sizeof(typeof(*(vec)->items))

#define vec_reserve(vec, wanted)                                                                   \
    ((vec)->items = vec_grown((vec)->items, &(vec)->capacity, wanted, vec_item_size(vec)))

#define vec_push(vec, ...)                                                                         \
    do {                                                                                           \
        typeof(*(vec)->items) pushed_ = __VA_ARGS__;                                               \
        vec_reserve(vec, (vec)->count + 1);                                                        \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

// Adds zeroed items until there are at least `wanted`.
#define vec_extend_to(vec, wanted)                                                                 \
    do {                                                                                           \
        size_t wanted_ = (wanted);                                                                 \
        if (wanted_ > (vec)->count) {                                                              \
            vec_reserve(vec, wanted_);                                                             \
            memset((vec)->items + (vec)->count, 0, (wanted_ - (vec)->count) * vec_item_size(vec)); \
            (vec)->count = wanted_;                                                                \
        }                                                                                          \
    } while (0)

// Declares `item` as a pointer to each item in turn.
#define vec_each(item, vec)                                                                        \
    for (typeof(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count;   \
         item++)

#define vec_sort(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) : (void)0)

#define vec_free(vec)                                                                              \
    (free((vec)->items), (vec)->items = nullptr, (vec)->count = (vec)->capacity = 0)
