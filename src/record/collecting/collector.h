// Turns the counters in shared memory into slices of the recording, on a thread of its own.
// These functions take the session's lock.
#pragma once

#include "control/protocol.h"
#include "record/session.h"

// Time starts here. Null when there is no thread to be had.
struct collector *collector_start(struct session *session);

// Collects the rest, writes the end of the recording, and frees the collector.
void collector_finish(struct collector *collector, int exit_status);

// Reads what can only be read from a living process. With `is_ending`, its threads' time ends now.
void collector_look_last(struct collector *collector, uint32_t process_serial, bool is_ending);

// The process has exited, or become another program. With `was_interrupted`, the recording keeps
// where all threads stood.
void collector_end_process(struct collector *collector, uint32_t pid, bool was_interrupted);

// A control_handler.
void collector_obey(void *context, struct arena *owner, enum control_command command,
                    struct control_reply *reply);
