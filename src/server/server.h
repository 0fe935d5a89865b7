// Serves the page and its answers on the loopback interface, to those who know the secret URL.
#pragma once

#include "server/recording.h"

struct server;

// Port 0 means any that is free. The server takes over the recording, and runs until weft exits:
// civetweb takes two seconds to stop, which is too long for Ctrl-C.
struct server *server_start(struct served_recording *recording, uint16_t port, struct error *err);

const char *server_url(const struct server *server);

// Leads to the page once. It is for a browser's command line, which other users can read.
const char *server_launch_url(const struct server *server);
