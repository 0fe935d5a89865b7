// Downloads, with limits and progress. Any number of threads may share a client.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>

enum http_outcome {
    HTTP_DONE,
    HTTP_NOT_FOUND,
    HTTP_FAILED,
    HTTP_UNREACHABLE, // Other requests to this server are not worth trying.
};

// The limits are $DEBUGINFOD_TIMEOUT, $DEBUGINFOD_MAXTIME and $DEBUGINFOD_MAXSIZE.
struct http_client *http_client_new(void);
void http_client_free(struct http_client *client);

// Shows progress on stderr, under the name `what` unless that is null.
enum http_outcome http_download(struct http_client *client, const char *url, const char *what,
                                FILE *out, struct error *err);

char *url_escape(struct arena *owner, const char *text);
const char *url_without_password(struct arena *owner, const char *url);
