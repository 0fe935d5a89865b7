#include "adapters/dotnet/waits.h"

#include "adapters/adapter.h"
#include "adapters/dotnet/assemblies.h"
#include "adapters/dotnet/metadata.h"
#include "adapters/dotnet/objects.h"

enum {
    CONTENTION_START = 81,
    CONTENTION_LOCK_CREATED = 90,
    CONTENTION_STOP = 91,
    WAIT_START = 301,
    WAIT_STOP = 302,
};

struct __attribute__((packed)) contention_start {
    uint8_t is_native;
    uint16_t runtime;
    uintptr_t lock;
    clr_id object;
    uint64_t owner_tid; // This and the two before it came with version 2.
};

struct __attribute__((packed)) wait_start {
    uint8_t is_monitor_wait;
    clr_id object;
};

// Waits nest: a contended lock waits on a handle. The outermost is the one that counts.
static thread_local struct {
    uint32_t closing_event, depth;
    struct live_managed_wait wait;
} open;

// All of these are built on Monitor.Wait or on a handle, so only the stack tells them apart.
static const struct {
    const char *type;
    enum live_wait_kind kind;
} waiting_types[] = {
    {"System.Threading.Lock", LIVE_WAIT_MANAGED_LOCK},
    {"System.Threading.SemaphoreSlim", LIVE_WAIT_SEMAPHORE},
    {"System.Threading.Tasks.Task", LIVE_WAIT_TASK},
    {"System.Threading.ManualResetEventSlim", LIVE_WAIT_EVENT},
    {"System.Threading.ReaderWriterLockSlim", LIVE_WAIT_RWLOCK},
    {"System.Threading.Barrier", LIVE_WAIT_BARRIER},
    {"System.Threading.CountdownEvent", LIVE_WAIT_BARRIER},
    {"System.Threading.Thread", LIVE_WAIT_JOIN},
};

enum { KIND_BITS = 8, NOT_THE_FRAMEWORK = LIVE_WAIT_KINDS };

static unsigned look_up_kind(clr_id function)
{
    struct method method;
    if (!method_of(function, &method) || !method_metadata(method))
        return LIVE_WAIT_NONE;
    struct method_row row;
    struct type_row type;
    metadata_method(method_metadata(method), method.token, &row);
    metadata_type(method_metadata(method), row.type, &type);
    bool runs_the_program = !strstr(row.name, "Wait") && !strstr(row.name, "Enter") &&
                            !strstr(row.name, "Join") && !strstr(row.name, "Log");
    if (!text_starts_with(type.name, "System.") && !type.enclosing)
        return NOT_THE_FRAMEWORK;
    for (size_t i = 0; i < COUNT_OF(waiting_types) && !runs_the_program; i++)
        if (strcmp(type.name, waiting_types[i].type) == 0)
            return waiting_types[i].kind;
    return LIVE_WAIT_NONE;
}

static unsigned kind_of_function(clr_id function)
{
    static uint64_t known[1 << 10];
    uint64_t *place = &known[live_scatter((uint32_t)function, __builtin_ctz(COUNT_OF(known)))];
    uint64_t entry = live_load(place);
    if (entry >> KIND_BITS != function) {
        entry = (uint64_t)function << KIND_BITS | look_up_kind(function);
        live_store(place, entry);
    }
    return entry % (1 << KIND_BITS);
}

struct walk {
    uint16_t kind;
    unsigned frames;
};

// The outermost waiting type is the one that the program called.
static clr_result visit_frame(clr_id function, uintptr_t pc, uintptr_t frame, uint32_t context_size,
                              void *context, void *client)
{
    enum { MAX_FRAMES = 12 };
    (void)pc, (void)frame, (void)context_size, (void)context;
    struct walk *walk = client;
    unsigned kind = function ? kind_of_function(function) : LIVE_WAIT_NONE;
    if (kind == NOT_THE_FRAMEWORK || ++walk->frames > MAX_FRAMES)
        return CLR_STOP_WALKING;
    if (kind)
        walk->kind = (uint16_t)kind;
    return CLR_OK;
}

static void begin(struct live_managed_wait wait, enum live_wait_kind kind, uint32_t closing_event)
{
    struct walk walk = {kind, 0};
    CLR_CALL(clr_info, DoStackSnapshot, 0, visit_frame, 0, &walk, nullptr, 0);
    wait.object.kind = walk.kind;
    open.closing_event = closing_event;
    open.depth = 1;
    open.wait = wait;
    adapter_mark(LIVE_MARK_MANAGED_WAIT_BEGIN, &open.wait, nullptr);
}

static void begin_contention(const uint8_t *data, uint32_t size)
{
    struct contention_start event = {};
    memcpy(&event, data, size < sizeof event ? size : sizeof event);
    struct live_managed_wait wait = {.holder_tid = (uint32_t)event.owner_tid};
    if (event.object)
        wait.object = objects_identify(event.object, event.lock);
    begin(wait, LIVE_WAIT_MONITOR, CONTENTION_STOP);
}

static void begin_wait(const uint8_t *data, uint32_t size)
{
    struct wait_start event = {};
    memcpy(&event, data, size < sizeof event ? size : sizeof event);
    struct live_managed_wait wait = {};
    if (event.object)
        wait.object = objects_identify(event.object, 0);
    begin(wait, event.is_monitor_wait ? LIVE_WAIT_CONDITION : LIVE_WAIT_EVENT, WAIT_STOP);
}

void waits_handle_event(uint32_t event, uint32_t, const uint8_t *data, uint32_t size)
{
    uintptr_t lock;
    if (event == CONTENTION_LOCK_CREATED && size >= sizeof lock) {
        memcpy(&lock, data, sizeof lock);
        objects_forget_lock(lock);
    } else if (event == CONTENTION_START && !open.depth) {
        begin_contention(data, size);
    } else if (event == WAIT_START && !open.depth) {
        begin_wait(data, size);
    } else if (event == open.closing_event && open.depth) {
        open.depth = 0;
        adapter_mark(LIVE_MARK_MANAGED_WAIT_END, &open.wait, nullptr);
    }
}

bool waits_subscribe(void)
{
    enum { VERBOSE = 5 };
    const uint64_t contention = 0x4000, wait_handles = 0x40000000000;
    struct clr_provider runtime = {u"Microsoft-Windows-DotNETRuntime", contention | wait_handles,
                                   VERBOSE, nullptr};
    uint64_t session;
    return CLR_CALL(clr_info, EventPipeStartSession, 1, &runtime, false, &session) == CLR_OK;
}

static const struct live_managed_wait collection = {.object.kind = LIVE_WAIT_COLLECTION};

void waits_begin_collection(void)
{
    adapter_mark(LIVE_MARK_MANAGED_WAIT_BEGIN, &collection, nullptr);
}

void waits_end_collection(void)
{
    adapter_mark(LIVE_MARK_MANAGED_WAIT_END, &collection, nullptr);
}
