#pragma once

// Prints on stderr what `weft record` says when it ends. It contacts no symbol server. A recording
// that cannot be read gets a message.
void print_summary(const char *recording_path);
