// What the writer is given, the reader gives back.
#include "profile/reader.h"
#include "profile/writer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PATHS = 300 };

struct fixture {
    char *bytes;
    size_t size;
    struct profile_writer *writer;
    struct profile *profile;
    uint64_t dice;
};

// Of any length from 0 to `bits`, so that every size of number is encoded.
static uint64_t roll(struct fixture *fixture, unsigned bits)
{
    fixture->dice = fixture->dice * 6364136223846793005U + 1442695040888963407U;
    return (fixture->dice >> 1) >> (63 - (fixture->dice >> 40) % (bits + 1));
}

static int start_recording(void **state)
{
    struct fixture *fixture = *state = memory_zeroed(1, sizeof *fixture);
    struct profile_writer *writer = fixture->writer =
        profile_writer_new(open_memstream(&fixture->bytes, &fixture->size), "memory",
                           &(struct profile_run){"./app", "--skip x", 77, 8, true});
    profile_write_module(writer, &(struct profile_module){"/bin/app", "app", span_of_text("id"),
                                                          "symbol table", true});
    profile_write_function(writer, &(struct profile_function){1, UINT64_MAX, "main"});
    for (uint32_t i = 0; i < PATHS; i++)
        profile_write_path(writer, &(struct profile_path){.parent = i / 2, .function = 1});
    profile_write_process(writer, &(struct profile_process){10, 9, "app"});
    profile_write_thread(writer, &(struct profile_thread){1, 11, "first", 5});
    profile_write_object(writer, &(struct profile_object){1, "mutex", false, 64, "", "lock"});
    profile_write_label(writer, "draw");
    return 0;
}

static struct profile *read_so_far(struct fixture *fixture)
{
    struct error err;
    assert_true(profile_writer_flush(fixture->writer, &err));
    assert_int_equal(profile_writer_file_bytes(fixture->writer), fixture->size);
    profile_close(fixture->profile);
    fixture->profile =
        profile_parse((struct span){(uint8_t *)fixture->bytes, fixture->size}, "memory", &err);
    assert_non_null(fixture->profile);
    assert_null(fixture->profile->damage);
    return fixture->profile;
}

static int end_recording(void **state)
{
    struct fixture *fixture = *state;
    struct error err;
    profile_close(fixture->profile);
    bool closed = profile_writer_close(fixture->writer, &err);
    free(fixture->bytes);
    free(fixture);
    return !closed;
}

static void tables_come_back(void **state)
{
    struct fixture *fixture = *state;
    struct profile_writer *writer = fixture->writer;
    assert_false(read_so_far(fixture)->has_ended);
    uint32_t task =
        profile_write_path(writer, &(struct profile_path){PROFILE_PATH_TASK, .name = "t"});
    uint32_t fold = profile_write_path(
        writer, &(struct profile_path){PROFILE_PATH_FOLD, 7, 1, 3, nullptr, true});
    profile_write_thread_name(writer, 1, "second");
    struct profile_end end = {.end_ns = 99, .exit_status = -2};
    vec_push(&end.interrupted, {1, fold, 1, 1, 42});
    profile_write_end(writer, &end);

    const struct profile *profile = read_so_far(fixture);
    assert_string_equal(profile->run.instrumentation, "--skip x");
    assert_true(span_equal(profile->modules.items[1].build_id, span_of_text("id")));
    assert_int_equal(profile->functions.items[1].address, UINT64_MAX);
    assert_string_equal(profile->paths.items[task].name, "t");
    struct profile_path path = profile->paths.items[fold];
    assert_true(path.parent == 7 && path.target == 3 && path.calls_are_lower_bound);
    assert_string_equal(profile->threads.items[1].name, "second");
    assert_true(profile->has_ended && profile->end.exit_status == -2);
    assert_memory_equal(profile->end.interrupted.items, end.interrupted.items,
                        sizeof *end.interrupted.items);
    vec_free(&end.interrupted);
}

static struct profile_activity random_activity(struct fixture *fixture)
{
    struct profile_activity activity = {.thread = 1, .cpu_ns = roll(fixture, 63)};
    for (uint64_t path = roll(fixture, 3); path <= PATHS; path += 1 + roll(fixture, 8)) {
        uint64_t wait_ns = roll(fixture, 50), self_ns = wait_ns + roll(fixture, 50);
        uint64_t min_ns = roll(fixture, 1) ? self_ns : roll(fixture, 30);
        vec_push(&activity.costs, {(uint32_t)path, roll(fixture, 63), self_ns, wait_ns, min_ns,
                                   min_ns + roll(fixture, 30), roll(fixture, 1)});
    }
    // Brief calls come back last, so they are given last.
    for (int i = 0; i < 40; i++) {
        uint64_t start_ns = roll(fixture, 50);
        uint64_t length_ns = i < 20 ? PROFILE_BRIEF_NS + roll(fixture, 40) : roll(fixture, 18);
        vec_push(&activity.spans,
                 {PROFILE_SPAN_CALL, (uint32_t)roll(fixture, 8), (uint32_t)roll(fixture, 32),
                  (uint32_t)roll(fixture, 32), 0, start_ns, start_ns + length_ns, 0});
    }
    return activity;
}

static void assert_same_activity(const struct profile_activity *a, const struct profile_activity *b)
{
    assert_int_equal(a->cpu_ns, b->cpu_ns);
    assert_int_equal(a->costs.count, b->costs.count);
    uint64_t self_ns = 0;
    for (size_t i = 0; i < a->costs.count; i++) {
        struct profile_cost x = a->costs.items[i], y = b->costs.items[i];
        assert_true(x.path == y.path && x.calls == y.calls && x.self_ns == y.self_ns);
        assert_true(x.wait_ns == y.wait_ns && x.min_ns == y.min_ns && x.max_ns == y.max_ns);
        assert_int_equal(x.estimated, y.estimated);
        self_ns += x.self_ns;
    }
    assert_int_equal(b->self_ns, self_ns);
    assert_int_equal(a->spans.count, b->spans.count);
    for (size_t i = 0; i < a->spans.count; i++) {
        struct profile_span x = a->spans.items[i], y = b->spans.items[i];
        assert_true(x.subject == y.subject && x.fiber == y.fiber && x.depth == y.depth);
        assert_true(x.start_ns == y.start_ns && x.end_ns == y.end_ns);
    }
}

static void slices_come_back_in_any_order(void **state)
{
    struct fixture *fixture = *state;
    struct profile_slice slices[50] = {};
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        slices[i] = (struct profile_slice){1, 1000 * i, 1000 * (i + 1), .frame_label = i % 2};
        for (uint64_t n = roll(fixture, 3); n; n--)
            vec_push(&slices[i].activities, random_activity(fixture));
        profile_write_slice(fixture->writer, &slices[i]);
        if (i % 7 == 0)
            assert_int_equal(read_so_far(fixture)->slices.count, i + 1);
    }
    struct profile_slice_reader *reader =
        profile_slice_reader_new(read_so_far(fixture), PROFILE_EVERYTHING);
    for (size_t n = 0; n < COUNT_OF(slices); n++) {
        size_t index = n * 3 % COUNT_OF(slices);
        const struct profile_slice *slice = profile_read_slice(reader, index);
        assert_int_equal(slice->end_ns, slices[index].end_ns);
        assert_int_equal(slice->frame_label, slices[index].frame_label);
        assert_int_equal(slice->activities.count, slices[index].activities.count);
        for (size_t i = 0; i < slice->activities.count; i++)
            assert_same_activity(&slices[index].activities.items[i], &slice->activities.items[i]);
        profile_slice_free(&slices[index]);
    }
    profile_slice_reader_free(reader);
}

// Far more regular than the reader's limit on compression allows, were it not padded.
static void a_monotonous_run_still_opens(void **state)
{
    struct fixture *fixture = *state;
    struct profile_slice slice = {.snapshot = 1, .end_ns = 1000000};
    vec_push(&slice.activities, {.thread = 1});
    for (uint64_t i = 0; i < 100000; i++)
        vec_push(&slice.activities.items[0].spans,
                 {PROFILE_SPAN_CALL, 1, .start_ns = 10 * i, .end_ns = 10 * i + 5});
    profile_write_slice(fixture->writer, &slice);
    struct profile_slice_reader *reader =
        profile_slice_reader_new(read_so_far(fixture), PROFILE_EVERYTHING);
    assert_same_activity(slice.activities.items, profile_read_slice(reader, 0)->activities.items);
    assert_in_range(fixture->size, 1, 20000);
    profile_slice_reader_free(reader);
    profile_slice_free(&slice);
}

static void an_idle_flush_writes_nothing(void **state)
{
    struct fixture *fixture = *state;
    size_t size = read_so_far(fixture)->file_bytes;
    assert_int_equal(read_so_far(fixture)->file_bytes, size);
}

static void a_full_disk_is_reported(void **)
{
    struct profile_writer *writer = profile_writer_new(fopen("/dev/full", "wb"), "full.weft",
                                                       &(struct profile_run){.command = "./app"});
    struct error err;
    assert_int_equal(profile_write_label(writer, "later"), 1);
    assert_false(profile_writer_flush(writer, &err));
    assert_false(profile_writer_close(writer, &err));
    assert_string_equal(err.message, "cannot write full.weft: No space left on device");
}

#define WITH_RECORDING(test) cmocka_unit_test_setup_teardown(test, start_recording, end_recording)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RECORDING(tables_come_back),
        WITH_RECORDING(slices_come_back_in_any_order),
        WITH_RECORDING(a_monotonous_run_still_opens),
        WITH_RECORDING(an_idle_flush_writes_nothing),
        cmocka_unit_test(a_full_disk_is_reported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
