// The object that CoreCLR calls back.
#include "adapters/dotnet/profiler.h"

#include "adapters/adapter.h"
#include "adapters/dotnet/assemblies.h"
#include "adapters/dotnet/objects.h"
#include "adapters/dotnet/waits.h"

#include <string.h>

struct clr_object *clr_info;

enum {
    EVENTS = CLR_MONITOR_MODULE_LOADS | CLR_MONITOR_JIT_COMPILATION | CLR_MONITOR_EXCEPTIONS |
             CLR_MONITOR_ENTER_LEAVE | CLR_MONITOR_SUSPENDS | CLR_MONITOR_CACHE_SEARCHES |
             CLR_ENABLE_STACK_SNAPSHOT,
    // Each method is compiled once, so what is inlined does not change as the program warms up.
    HIGH_EVENTS = CLR_DISABLE_TIERED_COMPILATION | CLR_MONITOR_BASIC_GC | CLR_MONITOR_EVENT_PIPE,
};

static bool is_collecting;

void profiler_follow_objects(void)
{
    static bool is_following;
    if (!live_load(&is_following) && !live_exchange(&is_following, true))
        CLR_CALL(clr_info, SetEventMask2, EVENTS, HIGH_EVENTS | CLR_MONITOR_MOVED_OBJECTS);
}

static clr_id map_function(clr_id function, int32_t *is_hooked)
{
    struct method method;
    uintptr_t hook = method_of(function, &method) ? method_hook(method) : 0;
    *is_hooked = hook != 0;
    return hook ? hook : function;
}

// Once optimised, a method may end by jumping to another. If that one is the framework's, its
// return is not seen, and its time would go to the wrong method. The JIT reads this once.
static const clr_char tail_call_setting[] = u"COMPlus_TailCallOpt";
static bool has_set_tail_calls;

static void turn_off_tail_calls(void)
{
    uint32_t length = 0;
    CLR_CALL(clr_info, GetEnvironmentVariable, tail_call_setting, 0, &length, nullptr);
    has_set_tail_calls =
        !length && CLR_CALL(clr_info, SetEnvironmentVariable, tail_call_setting, u"0") == CLR_OK;
}

// The runtime has a copy of the environment, which the application reads and passes on.
static void forget_variables(void)
{
    static const clr_char *const names[] = {u"CORECLR_ENABLE_PROFILING", u"CORECLR_PROFILER",
                                            u"CORECLR_PROFILER_PATH_64"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CLR_CALL(clr_info, SetEnvironmentVariable, names[i], nullptr);
}

static clr_result initialize(struct clr_object *, struct clr_object *runtime)
{
    static const struct clr_guid info12 = {
        0x27b24ccd, 0x1cb1, 0x47c5, {0x96, 0xee, 0x98, 0x19, 0x0d, 0xc3, 0x09, 0x59}};
    adapter_mark(LIVE_MARK_RESTORE_VARIABLES, nullptr, nullptr);
    if (CLR_CALL(runtime, QueryInterface, &info12, &clr_info) != CLR_OK)
        return CLR_CANCEL_ACTIVATION;
    struct live_message start = {.kind = LIVE_MESSAGE_START};
    adapter_send(&start);
    if (!start.enter_hook || CLR_CALL(clr_info, SetEventMask2, EVENTS, HIGH_EVENTS) < 0 ||
        CLR_CALL(clr_info, SetFunctionIDMapper, map_function) < 0 ||
        CLR_CALL(clr_info, SetEnterLeaveFunctionHooks3, start.enter_hook, start.leave_hook,
                 start.leave_hook) < 0)
        return CLR_CANCEL_ACTIVATION;
    forget_variables();
    turn_off_tail_calls();
    if (!waits_subscribe())
        adapter_note("The .NET runtime refused to send its events, so its locks appear as the "
                     "native waits that they are made of.");
    return CLR_OK;
}

static clr_result on_module_unload(struct clr_object *, clr_id module)
{
    assembly_forget(module);
    return CLR_OK;
}

static clr_result on_compilation_started(void)
{
    adapter_mark(LIVE_MARK_COMPILING, __builtin_frame_address(0), nullptr);
    return CLR_OK;
}

static clr_result on_compilation_finished(void)
{
    adapter_mark(LIVE_MARK_COMPILED, nullptr, nullptr);
    if (live_load(&has_set_tail_calls) && live_exchange(&has_set_tail_calls, false))
        CLR_CALL(clr_info, SetEnvironmentVariable, tail_call_setting, nullptr);
    return CLR_OK;
}

// Code that was compiled ahead of time has no hooks.
static clr_result on_cached_function_search(struct clr_object *, clr_id function,
                                            int32_t *uses_cache)
{
    struct method method;
    *uses_cache = !method_of(function, &method) || !method_is_wanted(method);
    return CLR_OK;
}

static clr_result on_inlining(struct clr_object *, clr_id, clr_id callee, int32_t *may_inline)
{
    struct method method;
    *may_inline = !method_of(callee, &method) || method_may_be_inlined(method);
    return CLR_OK;
}

// An exception fires no hook. A handler runs on top of the frames that it has left for good.
static clr_result on_handler_enter(void)
{
    struct clr_clause clause;
    if (CLR_CALL(clr_info, GetNotifiedExceptionClauseInfo, &clause) == CLR_OK)
        adapter_mark(LIVE_MARK_UNWIND, (const void *)clause.frame, nullptr);
    return CLR_OK;
}

static clr_result on_suspend_started(struct clr_object *, int32_t reason)
{
    is_collecting = reason == CLR_SUSPEND_FOR_GC || reason == CLR_SUSPEND_FOR_GC_PREPARATION;
    if (is_collecting)
        waits_begin_collection();
    return CLR_OK;
}

static clr_result on_resume_started(void)
{
    objects_resume();
    return CLR_OK;
}

static clr_result on_thread_suspended(void)
{
    if (is_collecting)
        waits_begin_collection();
    return CLR_OK;
}

static clr_result on_resumed(void)
{
    waits_end_collection();
    return CLR_OK;
}

static clr_result on_collection_started(struct clr_object *, int generations,
                                        const int32_t *is_collected)
{
    objects_begin_collection(generations, is_collected);
    return CLR_OK;
}

static clr_result on_collection_finished(void)
{
    objects_end_collection();
    return CLR_OK;
}

// A failure spares the runtime from sending the same again in the older form.
static clr_result on_objects_moved(struct clr_object *, uint32_t count, const clr_id *from,
                                   const clr_id *to, const size_t *lengths)
{
    objects_move(count, from, to, lengths);
    return CLR_NO_INTERFACE;
}

static clr_result on_objects_survived(struct clr_object *self, uint32_t count, const clr_id *starts,
                                      const size_t *lengths)
{
    return on_objects_moved(self, count, starts, starts, lengths);
}

static clr_result on_event(struct clr_object *, void *, uint32_t event, uint32_t version, uint32_t,
                           const void *, uint32_t size, const uint8_t *data)
{
    waits_handle_event(event, version, data, size);
    return CLR_OK;
}

static clr_result query_interface(struct clr_object *self, const struct clr_guid *wanted,
                                  struct clr_object **found)
{
    // The first words of IUnknown, and of ICorProfilerCallback to ICorProfilerCallback10.
    static const uint32_t known[] = {0,          0x176fbed1, 0x8a8cc829, 0x4fd2ed52,
                                     0x7b63b2e3, 0x8dfba405, 0xfc13df4b, 0xf76a2dba,
                                     0x5bed9b15, 0x27583ec3, 0xcec5b60e};
    *found = nullptr;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (wanted->first == known[i])
            *found = self;
    return *found ? CLR_OK : CLR_NO_INTERFACE;
}

static clr_result ignore(void)
{
    return CLR_OK;
}

#define METHOD(function) ((clr_method *)(function))

// On x86-64 the caller pops the arguments, so a method may leave out the last ones.
static clr_method *callbacks[CLR_CALLBACKS] = {
    [CLR_ON_QUERY_INTERFACE] = METHOD(query_interface),
    [CLR_ON_INITIALIZE] = METHOD(initialize),
    [CLR_ON_MODULE_UNLOAD_STARTED] = METHOD(on_module_unload),
    [CLR_ON_COMPILATION_STARTED] = METHOD(on_compilation_started),
    [CLR_ON_COMPILATION_FINISHED] = METHOD(on_compilation_finished),
    [CLR_ON_DYNAMIC_COMPILATION_STARTED] = METHOD(on_compilation_started),
    [CLR_ON_DYNAMIC_COMPILATION_FINISHED] = METHOD(on_compilation_finished),
    [CLR_ON_CACHED_FUNCTION_SEARCH] = METHOD(on_cached_function_search),
    [CLR_ON_INLINING] = METHOD(on_inlining),
    [CLR_ON_SUSPEND_STARTED] = METHOD(on_suspend_started),
    [CLR_ON_SUSPEND_ABORTED] = METHOD(on_resumed),
    [CLR_ON_RESUME_STARTED] = METHOD(on_resume_started),
    [CLR_ON_RESUME_FINISHED] = METHOD(on_resumed),
    [CLR_ON_THREAD_SUSPENDED] = METHOD(on_thread_suspended),
    [CLR_ON_THREAD_RESUMED] = METHOD(on_resumed),
    [CLR_ON_FINALLY_ENTER] = METHOD(on_handler_enter),
    [CLR_ON_CATCHER_ENTER] = METHOD(on_handler_enter),
    [CLR_ON_COLLECTION_STARTED] = METHOD(on_collection_started),
    [CLR_ON_COLLECTION_FINISHED] = METHOD(on_collection_finished),
    [CLR_ON_OBJECTS_MOVED] = METHOD(on_objects_moved),
    [CLR_ON_OBJECTS_SURVIVED] = METHOD(on_objects_survived),
    [CLR_ON_EVENT] = METHOD(on_event),
};

static clr_result create_instance(struct clr_object *self, struct clr_object *outer,
                                  const struct clr_guid *wanted, struct clr_object **found)
{
    static struct clr_object profiler = {callbacks};
    (void)self, (void)outer;
    for (size_t i = 0; i < COUNT_OF(callbacks); i++)
        callbacks[i] = callbacks[i] ? callbacks[i] : METHOD(ignore);
    return query_interface(&profiler, wanted, found);
}

ADAPTER_EXPORT clr_result DllGetClassObject(const void *class, const void *wanted,
                                            struct clr_object **found);

// Gives an IClassFactory, of which the runtime only asks an instance.
clr_result DllGetClassObject(const void *class, const void *wanted, struct clr_object **found)
{
    static clr_method *const methods[] = {METHOD(query_interface), METHOD(ignore), METHOD(ignore),
                                          METHOD(create_instance), METHOD(ignore)};
    static struct clr_object factory = {methods};
    (void)class, (void)wanted;
    *found = &factory;
    return CLR_OK;
}
