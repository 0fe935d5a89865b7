// A selection over time. Nothing here is kept, so a recording of every call fits in memory.
#pragma once

#include "analysis/query.h"

#define SPAN_KIND_BIT(kind) (1U << (kind))
#define SPAN_KINDS_ALL (~0U)

// A span's subject is as in model.h: analysis_function_of turns the profile's functions into ours.
typedef void span_visitor(void *context, uint32_t thread, const struct profile_span *span);

// Visits the selected threads' spans of those kinds that overlap the selection, clipped to it, and
// roughly in order of their ends. Calls are kept to the selected paths. Calls and waits shorter
// than `min_ns` are left out, which is much faster from PROFILE_BRIEF_NS up.
void query_each_span(struct query *query, unsigned kinds, uint64_t min_ns, span_visitor *visit,
                     void *context);

// Visits each selected slice with those `contents`, leaving only the selected threads' activities
// and the selected paths' costs and waits. Even with no contents, which is quick, a slice has its
// activities' sums, and its concurrency_ns, which covers all threads.
typedef void slice_visitor(void *context, const struct profile_slice *slice);
void query_each_slice(struct query *query, unsigned contents, slice_visitor *visit, void *context);
