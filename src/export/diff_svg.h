#pragma once

#include "analysis/diff/diff.h"
#include "export/sink.h"

// A differential flame graph: every path of either recording, coloured by how it changed.
void export_diff_svg(struct diff *diff, const char *title, struct sink *sink);
