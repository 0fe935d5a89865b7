// Runs a program and records it.
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum { RECORD_FAILED = 125, RECORD_CANNOT_RUN = 126, RECORD_NOT_FOUND = 127 };

enum pattern_use { PATTERN_ONLY, PATTERN_SKIP, PATTERN_MODULE, PATTERN_DURING, PATTERN_USES };

struct record_pattern {
    enum pattern_use use;
    const char *text;
};

struct record_options {
    char **command;     // Ends with null.
    const char *output; // Null: a new file, named after the program.
    VEC(struct record_pattern) patterns;
    bool starts_paused, records_every_call, is_quiet;
    bool keeps_managed_calls;       // The JIT inlines none of the methods that are instrumented.
    uint64_t delay_ns, duration_ns; // 0 for none.
};

struct record_result {
    int exit_status;
    char *path; // Of the recording, for the caller to free; null when none was made.
};

// The option's name, without dashes.
const char *pattern_option(enum pattern_use use);

// On failure the exit status is one of RECORD_*, and there may still be a recording.
bool record_program(const struct record_options *options, struct record_result *result,
                    struct error *err);
