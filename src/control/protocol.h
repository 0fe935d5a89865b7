// A client sends a command's name and a newline. The recorder carries it out, and answers.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

enum control_command {
    CONTROL_START,
    CONTROL_STOP,
    CONTROL_SNAPSHOT,
    CONTROL_STATUS,
    CONTROL_IDENTIFY, // Like status, but without the threads, and it costs the recorder nothing.
    CONTROL_COMMANDS,
};

// The numbers are those of the recording, which holds them all by the time of the reply.
struct control_thread {
    uint32_t thread, path, object, holder_thread;
    uint64_t waited_ns;
};

struct control_reply {
    const char *path;    // Of the recording; absolute.
    const char *message; // What was done, for the user.
    bool is_capturing;
    uint32_t snapshot; // The open one, or else the last.
    uint64_t elapsed_ns;
    struct control_thread *threads;
    size_t thread_count;
};

const char *control_command_name(enum control_command command);

// CONTROL_COMMANDS when there is none of this name.
enum control_command control_command_named(struct span name);

void control_encode_reply(struct buffer *out, const struct control_reply *reply);
bool control_decode_reply(struct arena *owner, struct span bytes, struct control_reply *reply);
