#include "export/stack_bytes.h"

struct frame_bytes {
    size_t offset, size;
};

void each_encoded_stack(struct export_job *job, const struct stack_encoding *encoding,
                        void *context)
{
    const struct call_tree *tree = query_call_tree(job->query);
    struct frame_bytes *frames =
        memory_zeroed(analysis_function_count(job->analysis), sizeof *frames);
    struct buffer encoded = {};
    size_t *sizes = memory_zeroed(tree->nodes.count, sizeof *sizes), largest = 1;
    for (size_t n = 1; n < tree->nodes.count; n++) {
        const struct call_node *node = &tree->nodes.items[n];
        struct frame_bytes *frame = &frames[node->function];
        if (!frame->size) {
            frame->offset = encoded.count;
            encoding->encode_frame(context, node->function, &encoded);
            frame->size = encoded.count - frame->offset;
        }
        sizes[n] = sizes[node->parent] + frame->size;
        largest = max_u64(largest, sizes[n]);
    }
    uint8_t *room = memory_zeroed(largest, 1);
    for (size_t n = 1; n < tree->nodes.count; n++) {
        const struct call_node *node = &tree->nodes.items[n];
        struct frame_bytes frame = frames[node->function];
        uint8_t *stack = encoding->is_innermost_first ? room + largest - sizes[n] : room;
        memcpy(encoding->is_innermost_first ? stack : stack + sizes[node->parent],
               encoded.items + frame.offset, frame.size);
        encoding->visit(context, node, (struct span){stack, sizes[n]});
        sink_drain(&job->sink);
    }
    free(room);
    free(sizes);
    free(frames);
    vec_free(&encoded);
}
