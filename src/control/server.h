// The recorder's end. Each client has a thread, so one that stalls holds up no other.
#pragma once

#include "base/error.h"
#include "control/protocol.h"

struct control_server;

// Called on a client's thread, perhaps on several at once.
typedef void control_handler(void *context, struct arena *owner, enum control_command command,
                             struct control_reply *reply);

// Clients can connect as soon as it returns, and find the recording under any later name too.
struct control_server *control_server_open(const char *recording_path, struct error *err);
void control_server_serve(struct control_server *server, control_handler *handle, void *context);

// Waits for the commands that are being carried out.
void control_server_close(struct control_server *server);
