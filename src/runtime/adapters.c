#include "runtime/adapters.h"

#include "runtime/calls.h"
#include "runtime/recorder.h"
#include "runtime/system.h"
#include "runtime/tasks.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

static enum live_adapter adapter_that_reads(const char *name)
{
    if (starts_with(name, "INTEL_LIBITTNOTIFY"))
        return LIVE_ADAPTER_ITT;
    // CoreCLR takes a copy of the whole environment, just after it has read one of these.
    if (starts_with(name, "DOTNET_") || starts_with(name, "COMPlus_"))
        return LIVE_ADAPTER_DOTNET;
    return LIVE_ADAPTERS;
}

void adapters_watch_variable(struct thread *thread, const char *name, uintptr_t address)
{
    static bool is_lent[LIVE_ADAPTERS];
    static struct {
        uintptr_t address;
        uint32_t modules_version;
    } refused;
    enum live_adapter adapter = name ? adapter_that_reads(name) : LIVE_ADAPTERS;
    if (adapter == LIVE_ADAPTERS || is_lent[adapter] ||
        (refused.address == address && refused.modules_version == process.modules_version))
        return;
    struct live_request *request = &thread->live->request;
    request->address = address;
    request->descriptor = adapter;
    if (recorder_ask(thread, LIVE_REQUEST_VARIABLES) && request->answer == LIVE_ANSWER_LEND) {
        is_lent[adapter] = true;
        system_lend_variables(adapter, request->address,
                              process.shared->variables[adapter][IS_32_BIT]);
    } else {
        refused.address = address;
        refused.modules_version = process.modules_version;
    }
}

static void send_message(struct thread *thread, uint64_t message)
{
    enum { MAX_ATTEMPTS = 8 }; // Another thread may take the room first.
    struct live_request *request = &thread->live->request;
    request->address = message;
    request->area.start = 0;
    for (unsigned i = 0; i < MAX_ATTEMPTS && recorder_ask(thread, LIVE_REQUEST_MESSAGE) &&
                         request->answer == LIVE_ANSWER_MAP_AREA;
         i++)
        if (!system_map_area(request->area.start, request->area.size))
            request->area.start = 0;
}

static void end_announced_wait(struct thread *thread, uint64_t object)
{
    const struct wait *wait = &thread->stack->wait;
    if (wait->object.kind != LIVE_WAIT_CUSTOM || wait->object.address != object)
        return;
    // Taking a free lock is quicker than this, and handing one over is slower.
    bool has_waited =
        time_between(thread->stack->wait_start, timing_now()) > process.tick_cycles / 100;
    wait_end(thread, has_waited ? WAIT_WOKEN : WAIT_DID_NOT_BLOCK);
}

// The compiler runs in the callers of the callback that announces it, a little above `sp`.
static void begin_compiling(struct thread *thread, uint64_t sp)
{
    enum { CALLERS_BYTES = 512 };
    calls_unwind(thread, sp);
    uint64_t below_caller = frame_sp(top_frame(thread)) - 2;
    sp += CALLERS_BYTES;
    calls_enter(thread, LIVE_METHOD_COMPILER, sp < below_caller ? sp : below_caller, false);
}

static void end_compiling(struct thread *thread)
{
    for (const struct live_frame *frame = top_frame(thread); frame > thread->stack->frames;
         frame--) {
        if (path_function(frame_path(frame)) == LIVE_METHOD_COMPILER) {
            calls_unwind(thread, frame_sp(frame) + 1);
            return;
        }
    }
}

static void begin_managed_wait(struct thread *thread, const struct live_managed_wait *managed)
{
    struct wait wait = {.object = managed->object};
    wait.object.flags = LIVE_WAIT_MANAGED;
    if (wait.object.kind != LIVE_WAIT_COLLECTION)
        wait.object.flags |= LIVE_WAIT_TAKES_INNER_WAKER;
    if (wait_begin(thread, wait))
        bank_last_event(thread)->holder_tid = managed->holder_tid;
    else if (wait.object.kind == LIVE_WAIT_COLLECTION)
        thread->stack->wait.object.flags &= ~LIVE_WAIT_TAKES_INNER_WAKER;
}

static void end_managed_wait(struct thread *thread, const struct live_managed_wait *managed)
{
    struct live_object *object = &thread->stack->wait.object;
    if (!object->kind || !(object->flags & LIVE_WAIT_MANAGED))
        return;
    if (object->kind == managed->object.kind && object->address == managed->object.address)
        wait_end(thread, WAIT_WOKEN);
    else if (managed->object.kind == LIVE_WAIT_COLLECTION)
        object->flags |= LIVE_WAIT_TAKES_INNER_WAKER;
}

void adapters_handle_mark(struct thread *thread, enum live_mark mark, uint64_t object,
                          const char *name)
{
    const struct live_managed_wait *managed = (const struct live_managed_wait *)object;
    switch (mark) {
    case LIVE_MARK_RENEW:
        wait_renew_object(object);
        break;
    case LIVE_MARK_ACQUIRED:
        end_announced_wait(thread, object);
        break;
    case LIVE_MARK_MESSAGE:
        send_message(thread, object);
        break;
    case LIVE_MARK_RESTORE_VARIABLES:
        system_restore_variables(LIVE_ADAPTER_DOTNET);
        break;
    case LIVE_MARK_UNWIND:
        calls_unwind(thread, object);
        break;
    case LIVE_MARK_COMPILING:
        begin_compiling(thread, object);
        break;
    case LIVE_MARK_COMPILED:
        end_compiling(thread);
        break;
    case LIVE_MARK_MANAGED_WAIT_BEGIN:
        begin_managed_wait(thread, managed);
        break;
    case LIVE_MARK_MANAGED_WAIT_END:
        end_managed_wait(thread, managed);
        break;
    case LIVE_MARK_MANAGED_NAME:
        bank_event(thread, LIVE_EVENT_OBJECT_NAME, label_of(name))->object = managed->object;
        break;
    }
}
