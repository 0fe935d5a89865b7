#include "adapters/itt/handles.h"

#include "live/atomic.h"

#include <stdlib.h>
#include <string.h>

struct handle {
    struct itt_domain domain;
    struct itt_string string;
    struct handle *next;
    char name[];
};

static struct handle *buckets[1 << 16];

static struct handle *search(struct handle *handle, const char *name)
{
    while (handle && strcmp(handle->name, name) != 0)
        handle = handle->next;
    return handle;
}

static struct handle *handle_named(const char *name)
{
    if (!name)
        return nullptr;
    uint16_t hash = 0;
    size_t length = 0;
    for (; name[length]; length++)
        hash = (uint16_t)(hash * 33 + (uint8_t)name[length]);
    struct handle *first = live_load(&buckets[hash]), *found = search(first, name);
    struct handle *fresh = found ? nullptr : calloc(1, sizeof *fresh + length + 1);
    if (!fresh)
        return found;
    fresh->domain.name = fresh->string.name = memcpy(fresh->name, name, length + 1);
    fresh->domain.flags = 1;
    fresh->next = first;
    while (!live_replace(&buckets[hash], &fresh->next, fresh)) {
        found = search(fresh->next, name);
        if (found) {
            free(fresh);
            return found;
        }
    }
    return fresh;
}

struct itt_domain *handles_domain(const char *name)
{
    struct handle *handle = handle_named(name);
    return handle ? &handle->domain : nullptr;
}

struct itt_string *handles_string(const char *name)
{
    struct handle *handle = handle_named(name);
    return handle ? &handle->string : nullptr;
}
