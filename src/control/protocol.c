#include "control/protocol.h"

#include "base/cursor.h"

static const char *const names[CONTROL_COMMANDS] = {"start", "stop", "snapshot", "status",
                                                    "identify"};
static const char greeting[] = "weft " WEFT_VERSION;

const char *control_command_name(enum control_command command)
{
    return names[command];
}

enum control_command control_command_named(struct span name)
{
    enum control_command command = 0;
    while (command < CONTROL_COMMANDS && !span_equal(name, span_of_text(names[command])))
        command++;
    return command;
}

void control_encode_reply(struct buffer *out, const struct control_reply *reply)
{
    buffer_text(out, greeting);
    buffer_text(out, reply->path);
    buffer_text(out, reply->message);
    buffer_uleb(out, reply->is_capturing);
    buffer_uleb(out, reply->snapshot);
    buffer_uleb(out, reply->elapsed_ns);
    buffer_uleb(out, reply->thread_count);
    for (size_t i = 0; i < reply->thread_count; i++) {
        const struct control_thread *thread = &reply->threads[i];
        buffer_uleb(out, thread->thread);
        buffer_uleb(out, thread->path);
        buffer_uleb(out, thread->object);
        buffer_uleb(out, thread->holder_thread);
        buffer_uleb(out, thread->waited_ns);
    }
}

bool control_decode_reply(struct arena *owner, struct span bytes, struct control_reply *reply)
{
    struct cursor in = cursor_at(bytes, 0);
    if (strcmp(cursor_text(&in), greeting) != 0)
        return false;
    reply->path = arena_text(owner, span_of_text(cursor_text(&in)));
    reply->message = arena_text(owner, span_of_text(cursor_text(&in)));
    reply->is_capturing = cursor_uleb(&in);
    reply->snapshot = (uint32_t)cursor_uleb(&in);
    reply->elapsed_ns = cursor_uleb(&in);
    reply->thread_count = cursor_uleb(&in);
    if (reply->thread_count > cursor_left(&in))
        return false;
    reply->threads = arena_new(owner, struct control_thread, reply->thread_count);
    for (size_t i = 0; i < reply->thread_count; i++) {
        struct control_thread *thread = &reply->threads[i];
        thread->thread = (uint32_t)cursor_uleb(&in);
        thread->path = (uint32_t)cursor_uleb(&in);
        thread->object = (uint32_t)cursor_uleb(&in);
        thread->holder_thread = (uint32_t)cursor_uleb(&in);
        thread->waited_ns = cursor_uleb(&in);
    }
    return !in.failed;
}
