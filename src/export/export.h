// Writes a selection in other tools' formats. Each format has a file, and a row in formats.c.
#pragma once

#include "analysis/metric.h"
#include "export/sink.h"

struct export_options {
    enum metric metric; // For formats that hold one figure, or open on one.
    bool lines;         // Look up each function's source file and line.
    bool source;        // Include the source code of the heaviest functions.
};

struct export_job {
    struct analysis *analysis;
    struct query *query;
    struct export_options options;
    struct sink sink;
    struct interner notes; // For the user, besides the query's.
};

struct export_format {
    const char *name;
    const char *file_names[2]; // Patterns for the names that imply this format.
    enum metric default_metric;
    bool is_binary, is_gzipped;
    bool is_for_people; // Rather than for another program.
    bool (*write)(struct export_job *job, struct error *err);
};

// `name` may be null, and the format is then told from `path`.
const struct export_format *export_format_find(const char *name, const char *path,
                                               struct error *err);

// Says each sentence once.
void export_note(struct export_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Reads the lines of all the selected functions at once, which is faster than one by one.
void export_prepare_lines(struct export_job *job);

// The function's place when the options ask for lines, and otherwise an unknown place.
struct source_place export_function_source(struct export_job *job, uint32_t function);

bool export_callgrind(struct export_job *job, struct error *err);
bool export_firefox(struct export_job *job, struct error *err);
bool export_folded(struct export_job *job, struct error *err);
bool export_html(struct export_job *job, struct error *err);
bool export_perfetto(struct export_job *job, struct error *err);
bool export_pprof(struct export_job *job, struct error *err);
bool export_svg(struct export_job *job, struct error *err);
