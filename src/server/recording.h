// The recording that the viewer shows, which may still be growing. Any thread may use it.
#pragma once

#include "control/protocol.h"
#include "export/page/answers.h"

struct served_recording;

// `symbols_folder` may be null, and must outlive it.
struct served_recording *served_recording_open(const char *path, const char *symbols_folder,
                                               struct error *err);
void served_recording_close(struct served_recording *recording);

// Opens the file again if it has changed.
void served_recording_refresh(struct served_recording *recording);

// Among the parameters, those that `weft report` has as options make the selection.
bool served_recording_answer(struct served_recording *recording, const struct question *question,
                             struct buffer *out, struct error *err);

// Sends the command to the recorder, takes in what is new, and appends the state as JSON. Only
// CONTROL_IDENTIFY succeeds when the recording is not live.
bool served_recording_control(struct served_recording *recording, enum control_command command,
                              struct buffer *out, struct error *err);
