// The parts of CoreCLR's profiling and metadata interfaces that are used here. Each interface is a
// table of methods, and is declared by the places of those in it (corprof.idl and cor.h).
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int32_t clr_result; // Negative for a failure.
typedef uintptr_t clr_id;   // Of a function, class, module, thread or object.
typedef uint32_t clr_token; // A table in the top byte, and a row in it.
typedef uint16_t clr_char;
typedef void clr_method(void);

struct clr_object {
    clr_method *const *methods;
};

struct clr_guid {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
};

enum {
    CLR_OK = 0,
    CLR_STOP_WALKING = 1,
    CLR_NO_INTERFACE = (int32_t)0x80004002,
    CLR_CANCEL_ACTIVATION = (int32_t)0x80131375,
};

enum clr_event {
    CLR_MONITOR_MODULE_LOADS = 0x4,
    CLR_MONITOR_JIT_COMPILATION = 0x20,
    CLR_MONITOR_EXCEPTIONS = 0x40,
    CLR_MONITOR_ENTER_LEAVE = 0x1000,
    CLR_MONITOR_SUSPENDS = 0x10000,
    CLR_MONITOR_CACHE_SEARCHES = 0x20000,
    CLR_ENABLE_STACK_SNAPSHOT = 0x10000000,
};

enum clr_high_event {
    CLR_DISABLE_TIERED_COMPILATION = 0x8,
    CLR_MONITOR_BASIC_GC = 0x10,
    CLR_MONITOR_MOVED_OBJECTS = 0x20,
    CLR_MONITOR_EVENT_PIPE = 0x80,
};

enum { CLR_SUSPEND_FOR_GC = 1, CLR_SUSPEND_FOR_GC_PREPARATION = 7 };

enum {
    CLR_TYPE_REFERENCE = 0x01000000,
    CLR_TYPE_DEFINITION = 0x02000000,
    CLR_METHOD_DEFINITION = 0x06000000,
    CLR_TYPE_SPECIFICATION = 0x1b000000,
    CLR_ROW_MASK = 0x00ffffff,
};

struct clr_clause {
    int32_t kind;
    uintptr_t pc, frame, shadow_frame;
};

struct clr_generation_range {
    int32_t generation;
    clr_id start;
    uintptr_t length, reserved_length;
};

struct clr_provider {
    const clr_char *name;
    uint64_t keywords;
    uint32_t level;
    const clr_char *filter;
};

typedef clr_id clr_mapper(clr_id function, int32_t *is_hooked);
typedef clr_result clr_frame_visitor(clr_id function, uintptr_t pc, uintptr_t frame,
                                     uint32_t context_size, void *context, void *client);

// CLR_CALL(object, NAME, arguments...) calls a method that CLR_DECLARE has named.
#define CLR_DECLARE(place, name, ...)                                                              \
    enum { clr_##name##_place = (place) };                                                         \
    typedef clr_result clr_##name##_method(struct clr_object *, ##__VA_ARGS__)
#define CLR_CALL(object, name, ...)                                                                \
    ((clr_##name##_method *)(object)->methods[clr_##name##_place])(object, ##__VA_ARGS__)

// IUnknown
CLR_DECLARE(0, QueryInterface, const struct clr_guid *, struct clr_object **);
CLR_DECLARE(2, Release);

// ICorProfilerInfo12
CLR_DECLARE(13, GetCurrentThreadID, clr_id *thread);
CLR_DECLARE(15, GetFunctionInfo, clr_id function, clr_id *class, clr_id *module, clr_token *);
CLR_DECLARE(18, SetFunctionIDMapper, clr_mapper *);
CLR_DECLARE(20, GetModuleInfo, clr_id module, const void **base, uint32_t capacity,
            uint32_t *length, clr_char *path, clr_id *assembly);
CLR_DECLARE(21, GetModuleMetaData, clr_id module, uint32_t flags, const struct clr_guid *,
            struct clr_object **);
CLR_DECLARE(26, GetAssemblyInfo, clr_id assembly, uint32_t capacity, uint32_t *length,
            clr_char *name, clr_id *domain, clr_id *module);
CLR_DECLARE(36, DoStackSnapshot, clr_id thread, clr_frame_visitor *, uint32_t flags, void *client,
            void *context, uint32_t context_size);
CLR_DECLARE(54, GetGenerationBounds, uint32_t capacity, uint32_t *count,
            struct clr_generation_range *);
CLR_DECLARE(56, GetNotifiedExceptionClauseInfo, struct clr_clause *);
CLR_DECLARE(61, SetEnterLeaveFunctionHooks3, uintptr_t enter, uintptr_t leave, uintptr_t tail);
CLR_DECLARE(67, GetRuntimeInformation, uint16_t *instance, int32_t *kind, uint16_t *major,
            uint16_t *minor, uint16_t *build, uint16_t *revision, uint32_t capacity,
            uint32_t *length, clr_char *version);
CLR_DECLARE(82, SetEventMask2, uint32_t events, uint32_t high_events);
CLR_DECLARE(99, GetEnvironmentVariable, const clr_char *name, uint32_t capacity, uint32_t *length,
            clr_char *value);
CLR_DECLARE(100, SetEnvironmentVariable, const clr_char *name, const clr_char *value);
CLR_DECLARE(101, EventPipeStartSession, uint32_t count, const struct clr_provider *,
            int32_t wants_rundown, uint64_t *session);

// IMetaDataImport2
CLR_DECLARE(3, CloseEnum, void *cursor);
CLR_DECLARE(10, GetScopeProps, clr_char *name, uint32_t capacity, uint32_t *length,
            uint8_t version[16]);
CLR_DECLARE(12, GetTypeDefProps, clr_token, clr_char *name, uint32_t capacity, uint32_t *length,
            uint32_t *flags, clr_token *base);
CLR_DECLARE(14, GetTypeRefProps, clr_token, clr_token *scope, clr_char *name, uint32_t capacity,
            uint32_t *length);
CLR_DECLARE(19, EnumMethodsWithName, void **cursor, clr_token type, const clr_char *name,
            clr_token *methods, uint32_t capacity, uint32_t *count);
CLR_DECLARE(30, GetMethodProps, clr_token, clr_token *type, clr_char *name, uint32_t capacity,
            uint32_t *length, uint32_t *flags, const uint8_t **signature, uint32_t *signature_size,
            uint32_t *code, uint32_t *code_flags);
CLR_DECLARE(60, GetCustomAttributeByName, clr_token, const clr_char *name, const uint8_t **value,
            uint32_t *size);
CLR_DECLARE(62, GetNestedClassProps, clr_token, clr_token *enclosing);
CLR_DECLARE(65, EnumGenericParams, void **cursor, clr_token owner, clr_token *parameters,
            uint32_t capacity, uint32_t *count);
CLR_DECLARE(66, GetGenericParamProps, clr_token, uint32_t *index, uint32_t *flags, clr_token *owner,
            uint32_t *reserved, clr_char *name, uint32_t capacity, uint32_t *length);

// The places of ICorProfilerCallback10's methods.
enum clr_callback {
    CLR_ON_QUERY_INTERFACE = 0,
    CLR_ON_INITIALIZE = 3,
    CLR_ON_MODULE_UNLOAD_STARTED = 15,
    CLR_ON_COMPILATION_STARTED = 23,
    CLR_ON_COMPILATION_FINISHED = 24,
    CLR_ON_CACHED_FUNCTION_SEARCH = 25,
    CLR_ON_INLINING = 28,
    CLR_ON_SUSPEND_STARTED = 42,
    CLR_ON_SUSPEND_ABORTED = 44,
    CLR_ON_RESUME_STARTED = 45,
    CLR_ON_RESUME_FINISHED = 46,
    CLR_ON_THREAD_SUSPENDED = 47,
    CLR_ON_THREAD_RESUMED = 48,
    CLR_ON_FINALLY_ENTER = 64,
    CLR_ON_CATCHER_ENTER = 66,
    CLR_ON_COLLECTION_STARTED = 73,
    CLR_ON_COLLECTION_FINISHED = 75,
    CLR_ON_OBJECTS_MOVED = 87,
    CLR_ON_OBJECTS_SURVIVED = 88,
    CLR_ON_DYNAMIC_COMPILATION_STARTED = 92,
    CLR_ON_DYNAMIC_COMPILATION_FINISHED = 93,
    CLR_ON_EVENT = 95,
    CLR_CALLBACKS = 97,
};

// The runtime's ICorProfilerInfo12, once the profiler has started.
extern struct clr_object *clr_info;
