// An open recording, with its functions named and merged across processes. A query (query.h) asks
// about a selection of it, and a view (view.h) turns that into rows. Names and results are worked
// out on first use, so an analysis and all that comes from it are for one thread at a time.
#pragma once

#include "profile/reader.h"

struct analysis;

// `symbols_folder` may be null. It is searched for names that the recording lacks, and for lines.
struct analysis *analysis_open(const char *path, const char *symbols_folder, struct error *err);
// Takes over the profile. Looks for symbols only in this machine's usual places, and on no server.
struct analysis *analysis_new(struct profile *profile);
void analysis_close(struct analysis *analysis);

const struct profile *analysis_profile(const struct analysis *analysis);

// In this layer a "function" is one of these numbers, not the profile's. The first two stand for
// time that has no frame, so that self times always add up. Their module is 0, whose name is "".
enum {
    FUNCTION_OUTSIDE,  // Time outside any instrumented function.
    FUNCTION_UNPLACED, // The root above calls and time whose path was not kept.
    FUNCTION_FIRST_REAL,
};

struct function {
    uint32_t module; // The first of the profile's modules that is this file.
    uint64_t address;
    const char *symbol; // Mangled; "" when there is none.
};

size_t analysis_function_count(const struct analysis *analysis);
const struct function *analysis_function(const struct analysis *analysis, uint32_t function);
uint32_t analysis_function_of(const struct analysis *analysis, uint32_t profile_function);

// Strings live as long as the analysis. The name is demangled, or MODULE+0xADDRESS. The short name
// has no parameters or template arguments.
const char *analysis_function_name(struct analysis *analysis, uint32_t function);
const char *analysis_function_short_name(struct analysis *analysis, uint32_t function);
const char *analysis_function_module_name(const struct analysis *analysis, uint32_t function);
bool analysis_function_is_unnamed(struct analysis *analysis, uint32_t function);

struct source_place {
    const char *file; // "" when it is not known.
    uint32_t line;
};

// Reads debug information, which can be slow the first time for each module.
struct source_place analysis_function_source(struct analysis *analysis, uint32_t function);

// Optional: reads the lines of many functions at once, on all cores.
void analysis_prepare_sources(struct analysis *analysis, const uint32_t *functions, size_t count);

struct stack {
    uint32_t *items; // Functions, outermost first.
    size_t count, capacity;
};

// Replaces the stack's contents with the frames of one of the profile's paths.
void analysis_stack(const struct analysis *analysis, uint32_t path, struct stack *stack);

// The path's innermost function that is the program's own: outside system modules and the standard
// libraries that are linked in. Failing that, its innermost.
uint32_t analysis_own_function(struct analysis *analysis, uint32_t path);

// The given name, else the data symbol, else the address or kind with the function that waits on
// `waiter_path`, which may be 0.
const char *analysis_object_name(struct analysis *analysis, struct arena *owner, uint32_t object,
                                 uint32_t waiter_path);
