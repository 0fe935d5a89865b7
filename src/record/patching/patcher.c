#include "record/patching/patcher.h"

#include "record/adapting/adapters.h"
#include "record/patching/install.h"
#include "symbols/query.h"

// The patches that one thread's request has led to. Each needs an exchange with the thread.
struct job {
    struct image image;
    VEC(struct installation) queue;
    size_t done;
    unsigned attempts; // To find room for the present one.
    bool awaits_area;
    struct host_process *process;
};

struct patcher {
    struct session *session;
    struct chooser chooser;
    struct interner files; // Numbered as `opened`.
    VEC(struct opened {
        struct module *module;
        const char *problem;
    })
    opened;
    VEC(struct module *) modules; // In the order of their functions' numbers.
    uint32_t next_function;
    struct interner images, modes;
    VEC(struct job) jobs; // By thread index.
    struct arena arena;
};

struct patcher *patcher_new(struct session *session)
{
    struct patcher *patcher = memory_zeroed(1, sizeof *patcher);
    patcher->session = session;
    patcher->next_function = 1;
    chooser_init(&patcher->chooser, session->options);
    return patcher;
}

struct chooser *patcher_chooser(struct patcher *patcher)
{
    return &patcher->chooser;
}

static void end_job(struct job *job)
{
    vec_free(&job->image);
    vec_free(&job->queue);
    host_process_close(job->process);
    *job = (struct job){};
}

void patcher_free(struct patcher *patcher)
{
    vec_each (module, &patcher->modules)
        module_free(*module);
    vec_each (job, &patcher->jobs)
        end_job(job);
    vec_free(&patcher->jobs);
    vec_free(&patcher->modules);
    vec_free(&patcher->opened);
    interner_free(&patcher->files);
    interner_free(&patcher->images);
    interner_free(&patcher->modes);
    chooser_deinit(&patcher->chooser);
    arena_free(&patcher->arena);
    free(patcher);
}

static bool can_patch(const struct patcher *patcher, const struct planned_module *planned,
                      const struct host_code *code, struct error *err)
{
    if (planned->refusal)
        return error_set(err, "%s cannot be instrumented: %s", code->path, planned->refusal);
    if (planned->uses_gs && code->is_executable)
        return error_set(err,
                         "%s cannot be instrumented: it uses the GS register, which weft needs; "
                         "use a sampling profiler such as perf",
                         code->path);
    if (planned->function_count > LIVE_FIRST_METHOD - patcher->next_function)
        return error_set(err, "%s cannot be instrumented: a recording holds at most %d functions",
                         code->path, LIVE_FIRST_METHOD);
    return true;
}

static struct module *add_module(struct patcher *patcher, const struct host_code *code,
                                 struct error *err)
{
    struct planned_module *planned = planned_module_open(code->open_path, code->path, err);
    if (!planned)
        return nullptr;
    if (!can_patch(patcher, planned, code, err)) {
        planned_module_close(planned);
        return nullptr;
    }
    struct module *module = memory_zeroed(1, sizeof *module);
    module->planned = planned;
    module->path = arena_text(&patcher->arena, span_of_text(code->path));
    module->name = path_last_part(module->path);
    module->is_executable = code->is_executable;
    module->first_function = patcher->next_function;
    module->facts = memory_zeroed(planned->function_count, sizeof *module->facts);
    patcher->next_function += planned->function_count;
    chooser_meet(&patcher->chooser, module);
    session_lock(patcher->session);
    vec_push(&patcher->modules, module);
    session_unlock(patcher->session);
    return module;
}

static struct opened open_module(struct patcher *patcher, const struct host_code *code)
{
    struct arena scratch = {};
    const char *identity = host_file_identity(&scratch, code->open_path);
    const char *key =
        arena_printf(&scratch, "%d%s", code->is_executable, identity ? identity : code->path);
    uint32_t number = interner_add(&patcher->files, span_of_text(key));
    arena_free(&scratch);
    if (number > patcher->opened.count) {
        struct error err;
        struct opened opened = {add_module(patcher, code, &err), nullptr};
        if (!opened.module)
            opened.problem = arena_text(&patcher->arena, span_of_text(err.message));
        vec_push(&patcher->opened, opened);
    }
    return patcher->opened.items[number - 1];
}

bool patcher_accept_program(struct patcher *patcher, const char *open_path, const char *path,
                            struct error *err)
{
    struct opened opened =
        open_module(patcher, &(struct host_code){path, open_path, .is_executable = true});
    return opened.module || error_set(err, "%s", opened.problem);
}

static void note(struct patcher *patcher, const char *subject, const char *problem)
{
    session_lock(patcher->session);
    session_note(patcher->session, "%s%s.", subject, problem);
    session_unlock(patcher->session);
}

struct image patcher_image(const struct patcher *patcher, uint32_t number)
{
    struct span bytes = number - 1 < patcher->images.keys.count
                            ? patcher->images.keys.items[number - 1]
                            : (struct span){};
    return (struct image){(struct loaded_module *)bytes.data,
                          bytes.size / sizeof(struct loaded_module), 0};
}

static const uint8_t *keep_modes(struct patcher *patcher, const struct module *module,
                                 const uint8_t *modes)
{
    uint32_t number =
        interner_add(&patcher->modes, (struct span){modes, module->planned->function_count});
    return patcher->modes.keys.items[number - 1].data;
}

static uint64_t start_of(const struct loaded_module *loaded)
{
    return loaded->module->planned->start_address + loaded->load_bias;
}

static uint64_t end_of(const struct loaded_module *loaded)
{
    return loaded->module->planned->end_address + loaded->load_bias;
}

static void unload_between(struct image *image, uint64_t start, uint64_t end)
{
    size_t kept = 0;
    vec_each (loaded, image)
        if (start_of(loaded) >= end || end_of(loaded) <= start)
            image->items[kept++] = *loaded;
    image->count = kept;
}

// A module is patched once the last of its code is mapped.
static bool find_load_bias(const struct planned_module *planned, const struct host_code *code,
                           uint64_t *bias)
{
    *bias = code->address - planned->start_address;
    if (code->is_whole || !planned->code_segment_count)
        return code->is_whole;
    const struct planned_segment *last = &planned->code_segments[planned->code_segment_count - 1];
    *bias = code->address - align_down(last->address, LIVE_PAGE_BYTES);
    return align_down(last->file_offset, LIVE_PAGE_BYTES) == code->file_offset;
}

static void load(struct patcher *patcher, struct image *image, const struct host_code *code)
{
    struct opened opened = open_module(patcher, code);
    struct loaded_module loaded = {.module = opened.module};
    if (!opened.module)
        note(patcher, "", opened.problem);
    else if (code->is_executable && opened.module->planned->is_managed)
        note(
            patcher, opened.module->name,
            " is a .NET Framework program, and weft's profiler is for .NET 5 and later. Its native "
            "code and its waits are recorded, but its managed frames are missing");
    if (!opened.module || !find_load_bias(opened.module->planned, code, &loaded.load_bias))
        return;
    unload_between(image, start_of(&loaded), end_of(&loaded));
    vec_push(image, loaded);
}

static bool has_other_threads(const struct patcher *patcher, const struct live_thread *thread)
{
    const struct session *session = patcher->session;
    for (uint32_t i = 0; (i = live_next_bit(session->shared->threads_taken, i)) < LIVE_MAX_THREADS;
         i++) {
        const struct live_thread *other = host_memory_thread(session->memory, i);
        if (other && other != thread && other->state == LIVE_THREAD_RUNNING &&
            other->process_serial == thread->process_serial)
            return true;
    }
    return false;
}

static void report_coverage(struct patcher *patcher, struct module *module)
{
    session_lock(patcher->session);
    module_report_coverage(patcher->session, module);
    session_unlock(patcher->session);
}

// A new module has no modes yet. An older one may be running, so it is only added to if threads
// can be paused, or the one that waits for this answer is the only one.
static void plan_module(struct patcher *patcher, struct job *job,
                        const struct loaded_module *loaded, const struct live_thread *thread)
{
    struct module *module = loaded->module;
    size_t count = module->planned->function_count;
    uint8_t *modes = memory_zeroed(count, 1);
    struct installation installation = {module, loaded->load_bias, loaded->modes, nullptr,
                                        loaded->modes ||
                                            thread->request.kind == LIVE_REQUEST_STARTED};
    if (loaded->modes) {
        memcpy(modes, loaded->modes, count);
    } else {
        installation.present_modes = keep_modes(patcher, module, modes);
        choose_own(&patcher->chooser, module, modes);
    }
    vec_each (importer, &job->image)
        if (!loaded->modes || !importer->modes)
            choose_imported(&patcher->chooser, module, importer->module, modes);
    if (!loaded->modes || memcmp(modes, loaded->modes, count) != 0) {
        choice_settle(module, modes);
        installation.wanted_modes = keep_modes(patcher, module, modes);
        if (loaded->modes && !host_can_pause_processes && has_other_threads(patcher, thread))
            report_coverage(patcher, module);
        else
            vec_push(&job->queue, installation);
    }
    free(modes);
}

static void begin_job(struct patcher *patcher, struct job *job, const struct live_thread *thread,
                      const struct live_request *request)
{
    end_job(job);
    struct image old = patcher_image(patcher, request->image);
    vec_each (loaded, &old)
        vec_push(&job->image, *loaded);
    if (request->kind == LIVE_REQUEST_CODE_GONE) {
        unload_between(&job->image, request->address, request->address + 1);
        return;
    }
    job->process = host_process_open(thread, patcher->session->identity);
    if (!job->process) {
        note(patcher, "A library is not instrumented, ",
             "since its process had changed its user or its view of process ids; record as root");
        return;
    }
    struct arena scratch = {};
    struct host_code_list found = host_find_code(&scratch, thread->tid, request);
    vec_each (code, &found)
        load(patcher, &job->image, code);
    vec_free(&found);
    arena_free(&scratch);
    bool gains_imports = false;
    vec_each (loaded, &job->image)
        gains_imports |= !loaded->modes && !loaded->module->is_system;
    vec_each (loaded, &job->image)
        if (!loaded->modes || (gains_imports && loaded->module->is_system))
            plan_module(patcher, job, loaded, thread);
}

static void finish_installation(struct patcher *patcher, struct job *job, bool is_installed)
{
    const struct installation *installation = &job->queue.items[job->done++];
    job->attempts = 0;
    vec_each (loaded, &job->image)
        if (loaded->module == installation->module && loaded->load_bias == installation->load_bias)
            loaded->modes = is_installed ? installation->wanted_modes : installation->present_modes;
    if (is_installed)
        report_coverage(patcher, installation->module);
    else
        note(patcher, installation->module->path,
             " is not instrumented: there was no room beside it, or its memory may not be written");
}

static void list_code(const struct installation *installation, struct live_request *request)
{
    const struct planned_module *planned = installation->module->planned;
    memset(request->code, 0, sizeof request->code);
    for (size_t i = 0; i < planned->code_segment_count && i < LIVE_MAX_CODE_RANGES; i++) {
        uint64_t address = planned->code_segments[i].address + installation->load_bias;
        uint64_t start = align_down(address, LIVE_PAGE_BYTES);
        request->code[i] =
            (struct live_range){start, address + planned->code_segments[i].size - start};
    }
}

static uint64_t choose_room(const struct live_area *area, uint32_t tid, unsigned attempt)
{
    enum { MAX_ATTEMPTS = 8 }; // Another thread may take the room first.
    if (attempt >= MAX_ATTEMPTS)
        return 0;
    uint64_t guess = attempt ? 0 : host_guess_room(area->module_start, area->size);
    return guess ? guess : host_find_room(tid, area->module_start, area->module_end, area->size);
}

static enum live_answer_kind advance(struct patcher *patcher, struct job *job,
                                     const struct live_thread *thread, struct live_request *request)
{
    struct live_area *area = &request->area;
    while (job->done < job->queue.count) {
        const struct installation *installation = &job->queue.items[job->done];
        bool has_area = job->awaits_area && area->start;
        job->awaits_area = false;
        area->module_start = installation->module->planned->start_address + installation->load_bias;
        area->module_end = installation->module->planned->end_address + installation->load_bias;
        if (has_area) {
            uint64_t runtime = thread->boot_address -
                               runtime_header(installation->module->planned->is_32_bit)->boot;
            bool is_installed = install_patches(installation, job->process, runtime, area);
            finish_installation(patcher, job, is_installed);
            if (is_installed)
                return LIVE_ANSWER_ADD_AREA;
            continue;
        }
        area->size = install_area_bytes(installation);
        area->start = area->size ? choose_room(area, thread->tid, job->attempts++) : 0;
        job->awaits_area = area->start;
        list_code(installation, request);
        if (job->awaits_area)
            return LIVE_ANSWER_MAP_AREA;
        finish_installation(patcher, job, !area->size);
    }
    return LIVE_ANSWER_DONE;
}

void patcher_answer(struct patcher *patcher, uint32_t thread_index, struct live_thread *thread)
{
    if (adapters_answer(patcher->session->adapters, thread))
        return;
    struct live_request request = thread->request;
    vec_extend_to(&patcher->jobs, thread_index + 1);
    struct job *job = &patcher->jobs.items[thread_index];
    if (request.kind != LIVE_REQUEST_CONTINUE)
        begin_job(patcher, job, thread, &request);
    request.answer = advance(patcher, job, thread, &request);
    if (request.answer == LIVE_ANSWER_DONE) {
        struct span image = {(const uint8_t *)job->image.items,
                             job->image.count * sizeof *job->image.items};
        session_lock(patcher->session);
        request.image = image.size ? interner_add(&patcher->images, image) : 0;
        session_unlock(patcher->session);
        end_job(job);
    }
    thread->request = request;
}

void patcher_report_patterns(struct patcher *patcher)
{
    const struct record_options *options = patcher->session->options;
    vec_each (pattern, &options->patterns)
        if (!patcher->chooser.has_matched[pattern - options->patterns.items])
            session_note(
                patcher->session, "--%s '%s' matched no %s.", pattern_option(pattern->use),
                pattern->text,
                pattern->use == PATTERN_MODULE
                    ? "module that was loaded; a pattern is for the whole file name, as in "
                      "'libz.so*'"
                    : "function; a pattern is for the whole name, as in '*parse*', and --module "
                      "opens a system library");
}

struct module *patcher_module_of_function(const struct patcher *patcher, uint32_t function)
{
    size_t low = 0;
    for (size_t count = patcher->modules.count; count > 1; count -= count / 2)
        if (patcher->modules.items[low + count / 2]->first_function <= function)
            low += count / 2;
    struct module *module = patcher->modules.count ? patcher->modules.items[low] : nullptr;
    return module && function - module->first_function < module->planned->function_count ? module
                                                                                         : nullptr;
}

char *patcher_variable_at(struct arena *owner, const struct patcher *patcher, uint32_t image,
                          uint64_t address)
{
    struct image modules = patcher_image(patcher, image);
    vec_each (loaded, &modules)
        if (address >= start_of(loaded) && address < end_of(loaded))
            return module_variable_at(owner, loaded->module, address - loaded->load_bias);
    return nullptr;
}
