#include "record/collecting/objects.h"

#include "record/patching/patcher.h"

#include <inttypes.h>

struct kind {
    const char *name;
    bool is_idle;
};

static const struct kind kinds[LIVE_WAIT_KINDS] = {
    [LIVE_WAIT_MUTEX] = {"mutex", false},
    [LIVE_WAIT_RWLOCK] = {"rwlock", false},
    [LIVE_WAIT_SPIN_LOCK] = {"spinlock", false},
    [LIVE_WAIT_CONDITION] = {"condition", true},
    [LIVE_WAIT_SEMAPHORE] = {"semaphore", true},
    [LIVE_WAIT_BARRIER] = {"barrier", true},
    [LIVE_WAIT_JOIN] = {"join", true},
    [LIVE_WAIT_ONCE] = {"once", false},
    [LIVE_WAIT_FUTEX] = {"futex", false},
    [LIVE_WAIT_CUSTOM] = {"custom", false},
    [LIVE_WAIT_READ] = {"read", true},
    [LIVE_WAIT_WRITE] = {"write", true},
    [LIVE_WAIT_ACCEPT] = {"accept", true},
    [LIVE_WAIT_CONNECT] = {"connect", true},
    [LIVE_WAIT_EPOLL] = {"epoll", true},
    [LIVE_WAIT_FILE_LOCK] = {"file lock", false},
    [LIVE_WAIT_DISK] = {"disk", true},
    [LIVE_WAIT_SLEEP] = {"sleep", true},
    [LIVE_WAIT_POLL] = {"poll", true},
    [LIVE_WAIT_SELECT] = {"select", true},
    [LIVE_WAIT_CHILD] = {"child", true},
    [LIVE_WAIT_SIGNAL] = {"signal", true},
    [LIVE_WAIT_OPEN] = {"open", true},
    [LIVE_WAIT_IPC] = {"ipc", true},
    [LIVE_WAIT_ASYNC_IO] = {"async io", true},
    [LIVE_WAIT_CRITICAL_SECTION] = {"critical section", false},
    [LIVE_WAIT_ADDRESS] = {"address", false},
    [LIVE_WAIT_EVENT] = {"event", true},
    [LIVE_WAIT_TIMER] = {"timer", true},
    [LIVE_WAIT_COMPLETION_PORT] = {"completion port", true},
    [LIVE_WAIT_DEVICE] = {"device", true},
    [LIVE_WAIT_MULTIPLE] = {"multiple", true},
    [LIVE_WAIT_MESSAGE] = {"message", true},
    [LIVE_WAIT_MONITOR] = {"monitor", false},
    [LIVE_WAIT_MANAGED_LOCK] = {"lock", false},
    [LIVE_WAIT_TASK] = {"task", true},
    [LIVE_WAIT_COLLECTION] = {"garbage collection", false},
};

// Parts of the symbols of functions that wait on a bare futex. The first that matches counts.
static const struct {
    const char *part;
    struct kind kind;
} futex_users[] = {
    {"ondvar", {"condition", true}},
    {"rwlock", {"rwlock", false}},
    {"RwLock", {"rwlock", false}},
    {"utex4lock", {"mutex", false}},
    {"lock_contended", {"mutex", false}},
    {"GOMP_critical", {"mutex", false}},
    {"omp_set_", {"mutex", false}},
    {"arrier", {"barrier", true}},
    {"latch", {"barrier", true}},
    {"GOMP_", {"barrier", true}},
    {"emaphore", {"semaphore", true}},
    {"future", {"future", true}},
    {"futex_unsigned", {"future", true}},
    {"atomic_wait", {"futex", true}},
    {"park", {"futex", true}},
    {"mpmc", {"futex", true}},
    {"mpsc", {"futex", true}},
};

static struct kind kind_of_futex(const struct collector *collector, const char *name, uint32_t path)
{
    enum { FRAMES = 4 };
    const struct catalog_path *paths = collector->catalog.written.items;
    bool is_from_project = false;
    for (int depth = 0; path; depth++, path = paths[path].parent) {
        const struct module *module =
            patcher_module_of_function(collector->session->patcher, paths[path].function);
        if (!module)
            continue;
        is_from_project |= !module->is_system;
        const char *symbol =
            planned_module_function(module->planned, paths[path].function - module->first_function)
                .symbol;
        for (size_t i = 0; i < COUNT_OF(futex_users) && depth < FRAMES; i++)
            if (strstr(symbol, futex_users[i].part))
                return futex_users[i].kind;
    }
    // A thread that has not left the system's libraries is one of their pools, waiting for work.
    return (struct kind){name, !is_from_project};
}

static bool is_in_memory(struct live_object object)
{
    return object.kind < LIVE_WAIT_READ;
}

static bool is_descriptor(struct live_object object)
{
    return object.kind >= LIVE_WAIT_READ && object.kind < LIVE_WAIT_SLEEP;
}

static uint64_t key_of(uint32_t process, struct live_object object)
{
    uint64_t parts[] = {object.address, table_pair(process, object.generation),
                        is_in_memory(object) && object.address ? 0 : object.kind};
    return hash_bytes((struct span){(const uint8_t *)parts, sizeof parts});
}

void objects_deinit(struct objects *objects)
{
    table_free(&objects->by_key);
    table_free(&objects->names);
    vec_free(&objects->is_described);
}

static const char *describe(struct arena *owner, struct objects *objects,
                            struct collector *collector, const struct tracked_process *process,
                            struct live_object object)
{
    // A forked child has its parent's image, and the names that were given before the fork.
    uint32_t label = table_get(&objects->names, key_of(process->serial, object));
    if (!label)
        label = table_get(&objects->names, key_of(~process->parent_pid, object));
    if (label)
        return catalog_label_text(owner, &collector->catalog, label - 1);
    if (object.kind == LIVE_WAIT_COLLECTION)
        return kinds[object.kind].name;
    return is_descriptor(object)
               ? arena_printf(owner, "%s %" PRIu64, host_descriptor_word, object.address)
               : "";
}

uint32_t objects_number(struct objects *objects, struct collector *collector,
                        struct tracked_process *process, struct live_object object,
                        uint32_t waiter_path)
{
    enum { MAX_OBJECTS = 200000 };
    uint32_t number = table_get(&objects->by_key, key_of(process->serial, object));
    if (!number && objects->by_key.count >= MAX_OBJECTS && is_in_memory(object)) {
        session_note(collector->session,
                     "More than %d locks were waited on, so the later ones are merged by kind.",
                     MAX_OBJECTS);
        object = (struct live_object){.kind = object.kind};
        number = table_get(&objects->by_key, key_of(process->serial, object));
    }
    if (number)
        return number;
    struct arena scratch = {};
    struct kind kind = kinds[object.kind];
    if (object.kind == LIVE_WAIT_FUTEX || object.kind == LIVE_WAIT_ADDRESS)
        kind = kind_of_futex(collector, kind.name, waiter_path);
    uint64_t address = is_in_memory(object) ? object.address : 0;
    const char *symbol =
        patcher_variable_at(&scratch, collector->session->patcher, process->image, address);
    struct profile_object record = {process_number(collector, process),
                                    kind.name,
                                    kind.is_idle,
                                    address,
                                    describe(&scratch, objects, collector, process, object),
                                    symbol ? symbol : ""};
    number = profile_write_object(collector->session->writer, &record);
    arena_free(&scratch);
    return *table_slot(&objects->by_key, key_of(process->serial, object)) = number;
}

void objects_give_name(struct objects *objects, struct collector *collector,
                       const struct tracked_process *process, struct live_object object,
                       uint32_t live_label)
{
    uint32_t *label = table_slot(&objects->names, key_of(process->serial, object));
    if (*label == live_label % LIVE_MAX_LABELS + 1)
        return;
    uint32_t given = *label = live_label % LIVE_MAX_LABELS + 1;
    *table_slot(&objects->names, key_of(~process->pid, object)) = given;
    uint32_t number = table_get(&objects->by_key, key_of(process->serial, object));
    struct arena scratch = {};
    if (number)
        profile_write_object_name(collector->session->writer, number,
                                  catalog_label_text(&scratch, &collector->catalog, live_label));
    arena_free(&scratch);
}

void objects_name_descriptor(struct objects *objects, struct collector *collector,
                             const struct tracked_process *process, struct live_object object,
                             uint32_t number)
{
    vec_extend_to(&objects->is_described, number + 1);
    if (!is_descriptor(object) || objects->is_described.items[number] || !process->host)
        return;
    objects->is_described.items[number] = true;
    struct arena scratch = {};
    const char *file = host_describe_descriptor(&scratch, process->pid, object.address);
    if (file)
        profile_write_object_name(collector->session->writer, number,
                                  arena_printf(&scratch, "%s %" PRIu64 " (%s)",
                                               host_descriptor_word, object.address, file));
    arena_free(&scratch);
}
