// One HTTP GET, through the system's client and proxy settings. That client is loaded by the first
// download, since it takes several milliseconds to start. Any number of threads may download.
#pragma once

#include "base/error.h"
#include "base/span.h"

enum download_end {
    DOWNLOAD_DONE,
    DOWNLOAD_BAD_STATUS,
    DOWNLOAD_REFUSED, // By `receive`.
    DOWNLOAD_CUT_SHORT,
    DOWNLOAD_TIMED_OUT,
    DOWNLOAD_BROKEN, // The only end that sets `err`.
};

enum { DOWNLOAD_MOST_REDIRECTS = 8, DOWNLOAD_STALL_BYTES_PER_SECOND = 1024 };

struct download {
    const char *url, *user_agent;
    uint64_t stall_seconds, most_seconds;
    bool (*receive)(struct download *download, struct span bytes);
    void *context;

    uint64_t expected_bytes; // Set before `receive` is called; 0 when the server does not say.
    unsigned status;         // 0 when none came.
    bool has_reached_server;
};

enum download_end os_download(struct download *download, struct error *err);
