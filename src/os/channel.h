// Named byte streams between processes of one user. No other user can reach or pose as one.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

struct os_listener;
struct os_channel;

// A name that stands for this file, by whichever path it is reached. Null when there is no file.
char *os_channel_name_for_file(struct arena *owner, const char *path);

// The names that may have a listener, ending with null.
const char **os_channel_names(struct arena *owner);

struct os_listener *os_listen(const char *name, struct error *err);
struct os_channel *os_accept(struct os_listener *listener); // Null once it has been interrupted.
void os_listener_interrupt(struct os_listener *listener);
void os_listener_close(struct os_listener *listener);

// Null when nobody listens.
struct os_channel *os_connect(const char *name);

// Each waits at most `timeout_ms` for the other end. Receiving appends what has come, and is false
// at the end of the stream.
bool os_channel_send(struct os_channel *channel, struct span bytes, int timeout_ms);
bool os_channel_receive(struct os_channel *channel, struct buffer *bytes, int timeout_ms);

// Ends any wait on the channel in another thread.
void os_channel_interrupt(struct os_channel *channel);
void os_channel_close(struct os_channel *channel);
