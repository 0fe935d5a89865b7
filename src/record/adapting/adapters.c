#include "record/adapting/adapters.h"

#include "os/folder.h"
#include "record/adapting/dotnet_files.h"
#include "record/adapting/method_hooks.h"
#include "record/adapting/methods.h"
#include "record/patching/patcher.h"
#include "symbols/query.h"

struct adapters {
    struct session *session;
    struct methods *methods;
    struct method_hooks hooks;
    unsigned dotnet_loans, dotnet_starts;
};

struct adapters *adapters_new(struct session *session, struct chooser *chooser)
{
    struct adapters *adapters = memory_zeroed(1, sizeof *adapters);
    adapters->session = session;
    adapters->methods = methods_new(session, chooser);
    return adapters;
}

void adapters_free(struct adapters *adapters)
{
    methods_free(adapters->methods);
    method_hooks_deinit(&adapters->hooks);
    free(adapters);
}

// Beside weft in the build folder and on Windows, and in lib/weft once it is installed.
static const char *find_library(struct arena *owner, struct session *session, const char *name)
{
    static const char *const folders[] = {"", "../lib/weft/"};
    const char *weft = os_own_path(owner), *file = arena_printf(owner, host_library_format, name);
    for (size_t i = 0; weft && i < COUNT_OF(folders); i++) {
        int length = (int)(path_last_part(weft) - weft);
        const char *path =
            os_resolve_path(owner, arena_printf(owner, "%.*s%s%s", length, weft, folders[i], file));
        if (path)
            return path;
    }
    session_note(session, "%s is missing, so %s are not recorded; install weft again.", file,
                 strstr(name, "itt") ? "ITT annotations" : ".NET methods");
    return nullptr;
}

static bool write_variables(struct session *session, enum live_adapter adapter, bool is_32_bit)
{
    struct arena scratch = {};
    struct buffer list = {};
    bool is_itt = adapter == LIVE_ADAPTER_ITT;
    const char *library = find_library(&scratch, session,
                                       !is_itt     ? "weft-dotnet"
                                       : is_32_bit ? "weft-itt32"
                                                   : "weft-itt");
    if (library && is_itt) {
        buffer_text(
            &list, arena_printf(&scratch, "INTEL_LIBITTNOTIFY%d=%s", is_32_bit ? 32 : 64, library));
    } else if (library) {
        buffer_text(&list, "CORECLR_ENABLE_PROFILING=1");
        buffer_text(&list, "CORECLR_PROFILER={77656674-8d1c-4b52-9a67-3f0e5c21d4b9}");
        buffer_text(&list, arena_printf(&scratch, "CORECLR_PROFILER_PATH_64=%s", library));
    }
    bool is_written = library && list.count < LIVE_VARIABLES_BYTES;
    if (is_written) {
        buffer_text(&list, "");
        memcpy(session->shared->variables[adapter][is_32_bit], list.items, list.count);
    }
    vec_free(&list);
    arena_free(&scratch);
    return is_written;
}

// A system library's own annotations are not the program's, and it runs slower once they are heard.
static bool wants(const struct loaded_module *loaded, enum live_adapter adapter, uint64_t name)
{
    const struct planned_module *planned = loaded->module->planned;
    if (adapter == LIVE_ADAPTER_DOTNET)
        return dotnet_is_runtime(planned);
    name -= loaded->load_bias;
    return !loaded->module->is_system && name >= planned->start_address &&
           name < planned->end_address;
}

static enum live_answer_kind lend_variables(struct adapters *adapters, struct live_request *request)
{
    enum live_adapter adapter = request->descriptor ? LIVE_ADAPTER_DOTNET : LIVE_ADAPTER_ITT;
    struct image image = patcher_image(adapters->session->patcher, request->image);
    bool is_wanted = false;
    vec_each (loaded, &image)
        is_wanted = is_wanted || wants(loaded, adapter, request->address);
    if (!is_wanted)
        return LIVE_ANSWER_DONE;
    request->address = 0;
    vec_each (loaded, &image) {
        uint64_t address = host_find_environment(loaded->module->planned->bytes);
        if (address && (!request->address || loaded->module->is_executable))
            request->address = address + loaded->load_bias;
    }
    if (!write_variables(adapters->session, adapter, image.items->module->planned->is_32_bit))
        return LIVE_ANSWER_DONE;
    adapters->dotnet_loans += adapter == LIVE_ADAPTER_DOTNET;
    return LIVE_ANSWER_LEND;
}

static void note_settings(struct session *session)
{
    if (session->options->keeps_managed_calls)
        session_note(session, ".NET methods were compiled once, optimised but not inlined, so "
                              "every call in the source is counted, and small methods cost more "
                              "than they usually do.");
    else
        session_note(session, ".NET methods were compiled once, fully optimised and with tiering "
                              "off, so counts do not change with warm-up. A call that the JIT "
                              "inlined is part of its caller and is not counted; --no-inline "
                              "counts every call.");
}

static void answer_message(struct adapters *adapters, struct hook_room *room,
                           struct live_message *message)
{
    message->text[sizeof message->text - 1] = 0;
    switch (message->kind) {
    case LIVE_MESSAGE_NOTE:
        session_note(adapters->session, "%s", message->text);
        break;
    case LIVE_MESSAGE_START:
        adapters->dotnet_starts++;
        note_settings(adapters->session);
        method_hooks_write_shared(room, message);
        break;
    case LIVE_MESSAGE_ASSEMBLY:
        message->assembly = methods_meet_assembly(adapters->methods, message);
        break;
    case LIVE_MESSAGE_METHOD:
    case LIVE_MESSAGE_INLINEE:
        methods_meet(adapters->methods, room, message);
        break;
    default:
        break;
    }
}

static enum live_answer_kind serve_message(struct adapters *adapters, struct live_thread *thread,
                                           struct live_request *request)
{
    struct live_message message;
    struct hook_room room = {host_process_open(thread, adapters->session->identity),
                             .thread = thread};
    enum live_answer_kind answer = LIVE_ANSWER_DONE;
    if (!host_process_read(room.process, request->address, &message, sizeof message)) {
        session_note(adapters->session, "Some .NET methods are not instrumented, since their "
                                        "process had changed its user; record as root.");
    } else if ((message.kind == LIVE_MESSAGE_START || message.kind == LIVE_MESSAGE_METHOD) &&
               !method_hooks_find_room(&adapters->hooks, &room, request)) {
        answer = LIVE_ANSWER_MAP_AREA;
    } else {
        answer_message(adapters, &room, &message);
        struct span reply = {(const uint8_t *)&message, offsetof(struct live_message, text)};
        host_process_write(room.process, request->address, reply);
    }
    host_process_close(room.process);
    return answer;
}

bool adapters_answer(struct adapters *adapters, struct live_thread *thread)
{
    struct live_request request = thread->request;
    if (request.kind != LIVE_REQUEST_VARIABLES && request.kind != LIVE_REQUEST_MESSAGE)
        return false;
    session_lock(adapters->session);
    request.answer = request.kind == LIVE_REQUEST_VARIABLES
                         ? lend_variables(adapters, &request)
                         : serve_message(adapters, thread, &request);
    session_unlock(adapters->session);
    thread->request = request;
    return true;
}

bool adapters_describe_method(struct adapters *adapters, uint32_t function,
                              struct profile_function *record)
{
    return methods_describe(adapters->methods, function, record);
}

void adapters_finish(struct adapters *adapters)
{
    methods_report_coverage(adapters->methods);
    if (adapters->dotnet_starts < adapters->dotnet_loans)
        session_note(
            adapters->session,
            "A .NET process has no managed frames, since its runtime did not load weft's "
            "profiler. That needs 64-bit .NET 5 or later, with neither DOTNET_EnableDiagnostics "
            "nor DOTNET_EnableDiagnostics_Profiler set to 0.");
}
