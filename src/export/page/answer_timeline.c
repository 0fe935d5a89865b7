#include "analysis/tracks.h"
#include "export/page/answer_parts.h"

enum { MOST_COLUMNS = 16384, LEVELS = 25 };

struct subject {
    enum profile_span_kind kind;
    uint32_t number;
};

struct subjects {
    VEC(struct subject) list;
    struct table by_number;
};

static uint32_t subject_index(struct subjects *subjects, const struct track_span *span)
{
    uint32_t *slot = table_slot(&subjects->by_number, table_pair(span->kind, span->subject));
    if (!*slot) {
        vec_push(&subjects->list, {span->kind, span->subject});
        *slot = (uint32_t)subjects->list.count;
    }
    return *slot - 1;
}

static void write_subject(struct answer *answer, struct subject subject)
{
    static const char *const kinds[] = {"call", "wait", "fiber", "task", "frame"};
    const struct profile *profile = analysis_profile(answer->analysis);
    struct buffer *out = answer->out;
    json_open(out, nullptr, '{');
    json_text(out, "kind", kinds[subject.kind]);
    if (!subject.number) {
        json_text(out, "name", "");
    } else if (subject.kind == PROFILE_SPAN_CALL || subject.kind == PROFILE_SPAN_FIBER) {
        json_function(answer, subject.number);
    } else if (subject.kind == PROFILE_SPAN_WAIT) {
        const struct profile_object *object = &profile->objects.items[subject.number];
        const char *name =
            analysis_object_name(answer->analysis, &answer->scratch, subject.number, 0);
        if (strncmp(name, "0x", 2) == 0)
            name = arena_printf(&answer->scratch, "%s %s", object->kind, name);
        json_text(out, "name", name);
        json_flag(out, "contended", !object->idle);
    } else {
        json_text(out, "name", profile->labels.items[subject.number]);
    }
    json_close(out, '}');
}

// A share that is worth a mention never rounds to nothing.
static char letter_for(float share)
{
    float level = share > 1 ? LEVELS : share * LEVELS;
    return (char)('a' + (level > 0.1F && level < 1 ? 1 : (int)(level + 0.5F)));
}

static void write_states(struct answer *answer, const struct track *track, uint32_t columns)
{
    static const char *const keys[] = {"running", "waiting", "contended"};
    char *letters = arena_new(&answer->scratch, char, columns + 1);
    for (size_t state = 0; state < COUNT_OF(keys); state++) {
        size_t used = 0; // Letters that are left off count as nothing.
        for (uint32_t column = 0; track->columns && column < columns; column++) {
            const struct track_column *shares = &track->columns[column];
            letters[column] =
                letter_for((float[]){shares->running, shares->waiting, shares->contended}[state]);
            used = letters[column] == 'a' ? used : column + 1;
        }
        letters[used] = 0;
        json_text(answer->out, keys[state], letters);
    }
}

static void write_track(struct answer *answer, const struct track *track, uint32_t columns,
                        struct subjects *subjects)
{
    const struct profile *profile = analysis_profile(answer->analysis);
    struct buffer *out = answer->out;
    json_open(out, nullptr, '{');
    json_number(out, "number", track->number);
    if (track->kind == TRACK_THREAD) {
        json_text(out, "kind", "thread");
        json_text(out, "name", profile->threads.items[track->number].name);
    } else if (track->kind == TRACK_FIBER) {
        json_text(out, "kind", "fiber");
        json_text(out, "name", analysis_function_name(answer->analysis, track->entry));
    } else {
        json_text(out, "kind", "frames");
        json_text(out, "name", profile->labels.items[track->number]);
    }
    write_states(answer, track, columns);
    json_open(out, "spans", '[');
    vec_each (span, &track->spans) {
        uint64_t row[] = {subject_index(subjects, span), span->depth, span->start_ns,
                          span->end_ns - span->start_ns, span->count, span->waker_thread};
        json_numbers(out, row, COUNT_OF(row));
    }
    text_append(out, "]}");
}

static bool read_request(struct answer *answer, struct tracks_request *request)
{
    uint64_t columns = 1000;
    struct number_list open = {};
    *request = (struct tracks_request){
        .end_ns = max_u64(analysis_profile(answer->analysis)->end.end_ns, 1),
        .detailed = *question_text(answer->question, "detailed") != 0,
        .all_open = strcmp(question_text(answer->question, "open"), "all") == 0,
        .only = *question_text(answer->question, "selected") ? answer->query : nullptr,
        .span_limit = answer->limit,
    };
    if (!answer_number(answer, "start", INT64_MAX, &request->start_ns) ||
        !answer_number(answer, "end", INT64_MAX, &request->end_ns) ||
        !answer_number(answer, "columns", MOST_COLUMNS, &columns) ||
        (!request->all_open && !answer_number_list(answer, "open", &open)))
        return false;
    request->columns = (uint32_t)columns;
    request->open.items = open.items;
    request->open.count = open.count;
    return (request->start_ns < request->end_ns && columns) ||
           error_set(answer->err, "the timeline needs a start before its end, and a column");
}

bool answer_timeline(struct answer *answer)
{
    struct tracks_request request;
    if (!read_request(answer, &request))
        return false;
    struct tracks tracks;
    struct subjects subjects = {};
    struct buffer *out = answer->out;
    tracks_build(&tracks, answer->analysis, &request);

    json_open(out, nullptr, '{');
    json_number(out, "start_ns", request.start_ns);
    json_number(out, "end_ns", request.end_ns);
    json_number(out, "tracks_left_out", tracks.left_out);
    json_open(out, "concurrency", '[');
    for (uint32_t column = 0; column < request.columns; column++) {
        json_next(out);
        buffer_printf(out, "%.4g", tracks.concurrency[column]);
    }
    json_close(out, ']');
    json_open(out, "tracks", '[');
    vec_each (track, &tracks.list)
        write_track(answer, track, request.columns, &subjects);
    json_close(out, ']');
    json_open(out, "subjects", '[');
    vec_each (subject, &subjects.list)
        write_subject(answer, *subject);
    text_append(out, "]}");

    vec_free(&subjects.list);
    table_free(&subjects.by_number);
    tracks_free(&tracks);
    return true;
}
