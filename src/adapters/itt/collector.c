// A collector for Intel's ITT API: each call becomes one of weft's marks.
#include "adapters/adapter.h"
#include "adapters/itt/handles.h"
#include "adapters/text.h"

#define LABEL TEXT_IN((char[LIVE_LABEL_BYTES]){})
#define NARROW(wide, limit) ((wide) ? text_add_utf16(&LABEL, wide, limit) : nullptr)
#define NAME_OF(handle) ((handle)->name ? (handle)->name : NARROW((handle)->wide_name, SIZE_MAX))

static struct itt_domain *domain_create_wide(const uint16_t *name)
{
    return handles_domain(NARROW(name, SIZE_MAX));
}

static struct itt_string *string_create_wide(const uint16_t *name)
{
    return handles_string(NARROW(name, SIZE_MAX));
}

static void pause_all(void)
{
    weft_stop();
}

static void resume_all(void)
{
    weft_start();
}

static void pause_scoped(int scope)
{
    if (scope & ITT_SCOPE_HOST)
        weft_stop();
}

static void resume_scoped(int scope)
{
    if (scope & ITT_SCOPE_HOST)
        weft_start();
}

static void name_thread(const char *name)
{
    weft_mark_(WEFT_MARK_THREAD_NAME, nullptr, name);
}

static void name_thread_wide(const uint16_t *name)
{
    name_thread(NARROW(name, SIZE_MAX));
}

static int name_thread_counted(const char *name, int length)
{
    struct text label = LABEL;
    text_add_part(&label, name ? name : "", name && length > 0 ? (size_t)length : 0);
    name_thread(label.start);
    return 0;
}

static int name_thread_counted_wide(const uint16_t *name, int length)
{
    name_thread(NARROW(name, (size_t)length));
    return 0;
}

static void task_begin(const void *, struct itt_id, struct itt_id, const struct itt_string *name)
{
    weft_task_begin(name ? NAME_OF(name) : "unnamed task");
}

static void task_begin_function(const void *, struct itt_id, struct itt_id, const void *function)
{
    struct text label = LABEL;
    text_add(&label, "function at 0x");
    text_add_number(&label, (uintptr_t)function, 16);
    weft_task_begin(label.start);
}

static void task_end(void)
{
    weft_task_end();
}

// The old API's frame is a domain here too.
static void frame_begin(const struct itt_domain *domain)
{
    if (domain)
        weft_frame(NAME_OF(domain));
}

static void frame_end(const struct itt_domain *domain)
{
    if (domain)
        weft_mark_(WEFT_MARK_FRAME_END, nullptr, NAME_OF(domain));
}

static void sync_rename(const void *object, const char *name)
{
    if (name && *name)
        weft_name(object, name);
}

static void sync_rename_wide(const void *object, const uint16_t *name)
{
    sync_rename(object, NARROW(name, SIZE_MAX));
}

static void sync_destroy(const void *object)
{
    adapter_mark(LIVE_MARK_RENEW, object, nullptr);
}

static void sync_create(const void *object, const char *type, const char *name)
{
    sync_destroy(object);
    sync_rename(object, name && *name ? name : type);
}

static void sync_create_wide(const void *object, const uint16_t *type, const uint16_t *name)
{
    sync_create(object, NARROW(type, SIZE_MAX), NARROW(name, SIZE_MAX));
}

static void sync_prepare(const void *object)
{
    weft_wait_begin(object);
}

static void sync_acquired(const void *object)
{
    adapter_mark(LIVE_MARK_ACQUIRED, object, nullptr);
}

static void sync_releasing(const void *object)
{
    weft_wake(object);
}

static void leave_out(void)
{
    static bool is_noted;
    if (!live_exchange(&is_noted, true))
        adapter_note("The program's overlapped ITT tasks, and the tasks and frames that carry "
                     "their own timestamps, are not recorded; use __itt_task_begin and "
                     "__itt_frame_begin_v3.");
}

#define SERVE(name, function) {"__itt_" name, (itt_function *)(function)}
#define SERVE_TEXT(name, narrow, wide)                                                             \
    SERVE(name, narrow), SERVE(name "A", narrow), SERVE(name "W", wide)

// The caller pops its arguments, so a function may leave out the last ones.
static const struct {
    const char *name;
    itt_function *function;
} served[] = {
    SERVE_TEXT("domain_create", handles_domain, domain_create_wide),
    SERVE_TEXT("string_handle_create", handles_string, string_create_wide),
    SERVE("pause", pause_all),
    SERVE("detach", pause_all),
    SERVE("resume", resume_all),
    SERVE("pause_scoped", pause_scoped),
    SERVE("resume_scoped", resume_scoped),
    SERVE_TEXT("thread_set_name", name_thread, name_thread_wide),
    SERVE_TEXT("thr_name_set", name_thread_counted, name_thread_counted_wide),
    SERVE("task_begin", task_begin),
    SERVE("task_begin_fn", task_begin_function),
    SERVE("task_end", task_end),
    SERVE("frame_begin_v3", frame_begin),
    SERVE("frame_end_v3", frame_end),
    SERVE_TEXT("frame_create", handles_domain, domain_create_wide),
    SERVE("frame_begin", frame_begin),
    SERVE("frame_end", frame_end),
    SERVE_TEXT("sync_create", sync_create, sync_create_wide),
    SERVE_TEXT("sync_set_name", sync_create, sync_create_wide),
    SERVE_TEXT("sync_rename", sync_rename, sync_rename_wide),
    SERVE("sync_destroy", sync_destroy),
    SERVE("sync_prepare", sync_prepare),
    SERVE("sync_acquired", sync_acquired),
    SERVE("sync_cancel", sync_acquired),
    SERVE("sync_releasing", sync_releasing),
    SERVE("notify_sync_prepare", sync_prepare),
    SERVE("notify_sync_acquired", sync_acquired),
    SERVE("notify_sync_cancel", sync_acquired),
    SERVE("notify_sync_releasing", sync_releasing),
    SERVE("task_begin_overlapped", leave_out),
    SERVE("task_begin_overlapped_ex", leave_out),
    SERVE("task_begin_ex", leave_out),
    SERVE("task_begin_fn_ex", leave_out),
    SERVE("frame_submit_v3", leave_out),
};

// NOLINTBEGIN(bugprone-reserved-identifier): the static library looks for this name.
ADAPTER_EXPORT void __itt_api_init(struct itt_module *module, int groups);

void __itt_api_init(struct itt_module *module, int groups)
{
    for (const struct itt_entry *entry = module->entries; entry->name; entry++) {
        itt_function *function = entry->when_absent;
        for (size_t i = 0; i < COUNT_OF(served) && (entry->group & groups); i++)
            if (strcmp(entry->name, served[i].name) == 0)
                function = served[i].function;
        *entry->pointer = function;
    }
}
// NOLINTEND(bugprone-reserved-identifier)
