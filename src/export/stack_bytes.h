// Formats that spell out every stack would spend their time encoding the same frames again. This
// walks a call tree, and keeps the current stack encoded: a node costs one frame's bytes.
#pragma once

#include "export/export.h"

struct stack_encoding {
    // Called once for each function in the tree, before any visit. It appends at least a byte.
    void (*encode_frame)(void *context, uint32_t function, struct buffer *out);
    bool is_innermost_first;
    // Called for each node but the root.
    void (*visit)(void *context, const struct call_node *node, struct span stack);
};

void each_encoded_stack(struct export_job *job, const struct stack_encoding *encoding,
                        void *context);
