#include "adapters/dotnet/objects.h"

#include "adapters/adapter.h"
#include "adapters/dotnet/profiler.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OBJECTS = 1 << 15, LOCK_BITS = 12 };

struct object {
    clr_id address, next_address; // The latter is 0 while a collection has yet to find it alive.
    struct live_object identity;
    uint32_t last_use; // UINT32_MAX: it has a name.
};

struct lock {
    uintptr_t handle;
    struct live_object identity;
};

// Only threads that are about to block come here, and the collector, each for a moment.
static bool is_held;
static struct object objects[MAX_OBJECTS]; // In order of address.
static size_t count;
static struct lock locks[1 << LOCK_BITS];
static uint32_t last_serial, uses;

static void hold(void)
{
    while (live_exchange(&is_held, true))
        while (live_load(&is_held))
            __builtin_ia32_pause();
}

static void release(void)
{
    live_store(&is_held, false);
}

static struct object *first_from(clr_id address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (objects[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return &objects[low];
}

static void drop_least_used(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (objects[i].last_use == UINT32_MAX || uses - objects[i].last_use < MAX_OBJECTS / 4)
            objects[kept++] = objects[i];
    count = kept;
}

static struct live_object find_or_add(clr_id address, bool is_kept)
{
    if (count == MAX_OBJECTS && uses % (MAX_OBJECTS / 4) == 0)
        drop_least_used();
    uses++;
    struct object *object = first_from(address);
    if (object == objects + count || object->address != address) {
        if (count == MAX_OBJECTS)
            return (struct live_object){.address = address};
        memmove(object + 1, object, (size_t)(objects + count++ - object) * sizeof *object);
        *object = (struct object){address, address, {address, .generation = ++last_serial}, 0};
    }
    object->last_use = is_kept || object->last_use == UINT32_MAX ? UINT32_MAX : uses;
    return object->identity;
}

static struct lock *lock_at(uintptr_t handle)
{
    return &locks[live_scatter((uint32_t)handle, LOCK_BITS)];
}

struct live_object objects_identify(clr_id address, uintptr_t handle)
{
    profiler_follow_objects();
    hold();
    struct lock *lock = lock_at(handle);
    struct live_object identity =
        handle && lock->handle == handle ? lock->identity : find_or_add(address, false);
    if (handle)
        *lock = (struct lock){handle, identity};
    release();
    return identity;
}

struct live_object objects_keep(clr_id address)
{
    profiler_follow_objects();
    hold();
    struct live_object identity = find_or_add(address, true);
    release();
    return identity;
}

void objects_forget_lock(uintptr_t handle)
{
    hold();
    if (lock_at(handle)->handle == handle)
        lock_at(handle)->handle = 0;
    release();
}

static void expect_at(clr_id from, size_t length, clr_id to)
{
    for (struct object *object = first_from(from);
         object < objects + count && object->address - from < length; object++)
        object->next_address = to ? to + (object->address - from) : 0;
}

static void expect_no_change(void)
{
    for (size_t i = 0; i < count; i++)
        objects[i].next_address = objects[i].address;
}

void objects_begin_collection(int generations, const int32_t *is_collected)
{
    uint32_t capacity = 0, found = 0;
    if (!live_load(&count) || CLR_CALL(clr_info, GetGenerationBounds, 0, &capacity, nullptr) < 0)
        return;
    struct clr_generation_range *ranges = calloc(capacity + 1, sizeof *ranges);
    if (ranges)
        CLR_CALL(clr_info, GetGenerationBounds, capacity, &found, ranges);
    hold();
    expect_no_change();
    for (uint32_t i = 0; i < found && i < capacity; i++)
        if (ranges[i].generation < generations && is_collected[ranges[i].generation])
            expect_at(ranges[i].start, ranges[i].length, 0);
    release();
    free(ranges);
}

void objects_move(uint32_t range_count, const clr_id *from, const clr_id *to, const size_t *lengths)
{
    hold();
    for (uint32_t i = 0; count && i < range_count; i++)
        expect_at(from[i], lengths[i], to[i]);
    release();
}

static int by_address(const void *left, const void *right)
{
    clr_id a = ((const struct object *)left)->address, b = ((const struct object *)right)->address;
    return (a > b) - (a < b);
}

void objects_end_collection(void)
{
    hold();
    size_t kept = 0;
    bool is_in_order = true;
    for (size_t i = 0; i < count; i++) {
        if (!objects[i].next_address)
            continue;
        objects[i].address = objects[i].next_address;
        is_in_order &= !kept || objects[kept - 1].address <= objects[i].address;
        objects[kept++] = objects[i];
    }
    count = kept;
    if (!is_in_order)
        qsort(objects, count, sizeof *objects, by_address);
    release();
}

void objects_resume(void)
{
    hold();
    expect_no_change();
    release();
}
