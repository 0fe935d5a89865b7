// Writes a made-up recording of any size, for tests and benchmarks. The same arguments always give
// the same file. It has deep C++ call trees, three modules, locks, tasks, frames and two snapshots,
// and each thread's self times add up in each slice.
#include "base/units.h"
#include "os/clock.h"
#include "profile/writer.h"

enum { SLICE_NS = 100000000, MAX_DEPTH = 60, MODULES = 3, LOCKS = 8, HOT_PATHS = 400 };
enum { TASK_LABEL = 1, FRAME_LABEL };

struct maker {
    struct profile_writer *writer;
    uint64_t paths, threads, seconds, costs, seed;
    uint32_t *parents;
    uint8_t *depths;
    uint32_t next_cold_path;
};

static uint64_t below(struct maker *maker, uint64_t limit)
{
    uint64_t mixed = maker->seed += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (mixed ^ mixed >> 31) % limit;
}

// From 1 to `limit`, and far more often small than large.
static uint64_t skewed(struct maker *maker, uint64_t limit)
{
    return 1 + below(maker, 1 + below(maker, 1 + below(maker, limit)));
}

static uint32_t write_functions(struct maker *maker)
{
    static const char *const modules[MODULES] = {"server", "libengine.so", "libc.so.6"};
    static const char *const classes[] = {"Parser", "Planner", "Storage", "Session", "Renderer"};
    static const char *const verbs[] = {"load",   "visit", "merge", "lookup",
                                        "encode", "flush", "scan"};
    uint32_t count = (uint32_t)(maker->paths / 20 + 30);
    for (uint32_t i = 0; i < MODULES; i++) {
        profile_write_module(maker->writer, &(struct profile_module){.path = modules[i],
                                                                     .name = modules[i],
                                                                     .symbols = "symbol table",
                                                                     .is_system = i == 2});
        profile_write_coverage(
            maker->writer,
            &(struct profile_coverage){.module = i + 1, .functions = count, .instrumented = count});
    }
    for (uint32_t i = 1; i <= count; i++) {
        const char *class = classes[i % COUNT_OF(classes)];
        char method[32], symbol[128];
        int length =
            snprintf(method, sizeof method, "%s%u", verbs[i % COUNT_OF(verbs)], (unsigned)i);
        snprintf(symbol, sizeof symbol, "_ZN3app%zu%s%d%sERKSt6vectorIiSaIiEE", strlen(class),
                 class, length, method);
        profile_write_function(maker->writer, &(struct profile_function){i % 9 == 0   ? 3
                                                                         : i % 4 == 0 ? 2
                                                                                      : 1,
                                                                         0x1000 + 64 * i,
                                                                         i == 1 ? "main" : symbol});
    }
    return count;
}

// Like a real run, it mostly goes on from where it just was.
static void write_paths(struct maker *maker, uint32_t functions)
{
    uint32_t *first_callee = memory_zeroed(maker->paths + 1, sizeof *first_callee);
    uint32_t *children = memory_zeroed(maker->paths + 1, sizeof *children);
    profile_write_path(maker->writer, &(struct profile_path){.function = 1});
    for (uint32_t path = 2; path <= maker->paths; path++) {
        uint32_t parent = below(maker, 8) ? path - 1 : (uint32_t)skewed(maker, path - 1);
        while (parent > 1 && (maker->depths[parent] >= MAX_DEPTH || below(maker, 5) < 2))
            parent = maker->parents[parent];
        if (!first_callee[parent])
            first_callee[parent] = (uint32_t)skewed(maker, functions);
        maker->parents[path] = parent;
        maker->depths[path] = maker->depths[parent] + 1;
        uint32_t function = 2 + (first_callee[parent] + children[parent]++) % (functions - 1);
        profile_write_path(maker->writer,
                           &(struct profile_path){.parent = parent, .function = function});
    }
    free(first_callee);
    free(children);
}

static void write_tables(struct maker *maker)
{
    write_paths(maker, write_functions(maker));
    profile_write_process(maker->writer, &(struct profile_process){1000, 1, "server"});
    for (unsigned i = 0; i < maker->threads; i++) {
        char name[32];
        snprintf(name, sizeof name, i ? "worker-%u" : "server", i);
        profile_write_thread(maker->writer, &(struct profile_thread){1, 1000 + i, name, 0});
    }
    for (unsigned i = 1; i <= LOCKS; i++) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, i == LOCKS ? "work_ready" : "shard_lock_%u", i);
        profile_write_object(maker->writer,
                             &(struct profile_object){1, i == LOCKS ? "condition" : "mutex",
                                                      i == LOCKS, 0x8000 + 64 * i, "", symbol});
    }
    profile_write_label(maker->writer, "request");
    profile_write_label(maker->writer, "tick");
}

static int by_path(const void *left, const void *right)
{
    const struct profile_cost *a = left, *b = right;
    return (a->path > b->path) - (a->path < b->path);
}

// Half the costs are on hot paths; the others go through all paths in turn, in scattered order.
static void choose_paths(struct maker *maker, struct profile_activity *activity)
{
    for (uint64_t i = 0; i < maker->costs; i++) {
        uint64_t path = i % 2 ? skewed(maker, min_u64(HOT_PATHS, maker->paths))
                              : 1 + maker->next_cold_path++ * UINT64_C(2654435761) % maker->paths;
        vec_push(&activity->costs, {.path = (uint32_t)path});
    }
    vec_sort(&activity->costs, by_path);
    size_t kept = 0;
    vec_each (cost, &activity->costs)
        if (!kept || activity->costs.items[kept - 1].path != cost->path)
            activity->costs.items[kept++] = *cost;
    activity->costs.count = kept;
}

static void add_call_spans(const struct maker *maker, struct profile_activity *activity,
                           uint32_t path, uint64_t start_ns, uint64_t end_ns)
{
    for (; path; path = maker->parents[path])
        if (maker->depths[path] < 3)
            vec_push(&activity->spans, {PROFILE_SPAN_CALL, path, .depth = maker->depths[path],
                                        .start_ns = start_ns, .end_ns = end_ns});
}

static void add_label(struct profile_activity *activity, enum profile_span_kind kind,
                      uint32_t label, uint64_t start_ns, uint64_t ns)
{
    struct profile_label_cost cost = {kind, label, .total_ns = ns, .run_ns = ns, .max_ns = ns};
    vec_push(&cost.durations, {ns / NS_PER_MS * NS_PER_MS, 1});
    vec_push(&activity->labels, cost);
    vec_push(&activity->spans,
             {kind, label, .start_ns = start_ns, .end_ns = start_ns + ns, .run_ns = ns});
}

// The thread runs from the slice's start, and then waits until its end. Gives the running time.
static uint64_t fill_activity(struct maker *maker, struct profile_activity *activity,
                              uint64_t start_ns)
{
    choose_paths(maker, activity);
    uint64_t run_ns = 0, most_ns = SLICE_NS / (activity->costs.count + 1);
    vec_each (cost, &activity->costs) {
        bool is_hot = cost->path <= HOT_PATHS;
        cost->calls = skewed(maker, is_hot ? 5000 : 20);
        cost->self_ns =
            is_hot ? most_ns - skewed(maker, most_ns) + 1 : skewed(maker, most_ns / 200 + 1);
        cost->estimated = is_hot && cost->path % 3 == 0;
        if (cost->calls == 1)
            cost->min_ns = cost->max_ns = cost->self_ns;
        run_ns += cost->self_ns;
    }
    struct profile_cost *waiter = &activity->costs.items[0];
    waiter->wait_ns = SLICE_NS - run_ns;
    waiter->self_ns += waiter->wait_ns;
    activity->cpu_ns = run_ns;
    uint32_t object = below(maker, 2) ? LOCKS : (uint32_t)skewed(maker, LOCKS);
    uint32_t waker = activity->thread % maker->threads + 1;
    vec_push(&activity->waits, {object, waiter->path, maker->parents[waiter->path], waker,
                                .begun = 1, .wait_ns = waiter->wait_ns});
    vec_push(&activity->spans, {PROFILE_SPAN_WAIT, object, .waker_thread = waker,
                                .start_ns = start_ns + run_ns, .end_ns = start_ns + SLICE_NS});
    add_call_spans(maker, activity, waiter->path, start_ns, start_ns + SLICE_NS);
    if (activity->thread <= 2)
        add_label(activity, activity->thread == 1 ? PROFILE_SPAN_FRAME : PROFILE_SPAN_TASK,
                  activity->thread == 1 ? FRAME_LABEL : TASK_LABEL, start_ns, run_ns);
    return run_ns;
}

static int longest_first(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a < *b) - (*a > *b);
}

static void write_slice(struct maker *maker, uint64_t index)
{
    struct profile_slice slice = {.snapshot = index < maker->seconds * 5 ? 1 : 2,
                                  .start_ns = index * SLICE_NS,
                                  .end_ns = (index + 1) * SLICE_NS};
    vec_extend_to(&slice.activities, maker->threads);
    vec_push(&slice.concurrency_ns, SLICE_NS);
    for (uint32_t i = 0; i < maker->threads; i++) {
        slice.activities.items[i].thread = i + 1;
        vec_push(&slice.concurrency_ns,
                 fill_activity(maker, &slice.activities.items[i], slice.start_ns));
    }
    vec_sort(&slice.concurrency_ns, longest_first);
    for (size_t n = 0; n < maker->threads; n++)
        slice.concurrency_ns.items[n] -= slice.concurrency_ns.items[n + 1];
    profile_write_slice(maker->writer, &slice);
    profile_slice_free(&slice);
}

int main(int argc, char **argv)
{
    struct maker maker = {};
    uint64_t *numbers[] = {&maker.paths, &maker.threads, &maker.seconds, &maker.costs, &maker.seed};
    bool is_sound = argc == 2 + COUNT_OF(numbers);
    for (size_t i = 0; is_sound && i < COUNT_OF(numbers); i++)
        is_sound = parse_count(argv[2 + i], numbers[i]) && *numbers[i] && *numbers[i] <= 50000000;
    FILE *file = is_sound ? fopen(argv[1], "wb") : nullptr;
    if (!file) {
        fputs("Usage: synthetic_recording OUT PATHS THREADS SECONDS COSTS_PER_THREAD_AND_SLICE "
              "SEED\n",
              stderr);
        return 2;
    }
    maker.parents = memory_zeroed(maker.paths + 1, sizeof *maker.parents);
    maker.depths = memory_zeroed(maker.paths + 1, sizeof *maker.depths);
    maker.writer = profile_writer_new(
        file, argv[1], &(struct profile_run){"./server", "", .cores = (uint32_t)maker.threads});
    write_tables(&maker);
    struct error err;
    for (uint64_t index = 0; index < maker.seconds * 10; index++) {
        write_slice(&maker, index);
        if (index % 10 == 9)
            profile_writer_flush(maker.writer, &err);
    }
    profile_write_end(maker.writer, &(struct profile_end){.end_ns = maker.seconds * NS_PER_S});
    free(maker.parents);
    free(maker.depths);
    if (profile_writer_close(maker.writer, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
