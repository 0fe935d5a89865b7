// Talking to the recorder that is writing a recording.
#pragma once

#include "base/error.h"
#include "control/protocol.h"

bool control_is_live(const char *path);

// When it returns, the file holds everything up to the moment of the command, but for
// CONTROL_IDENTIFY. A null path means this user's only live recording.
bool control_send(struct arena *owner, const char *path, enum control_command command,
                  struct control_reply *reply, struct error *err);
