#include "symbols/http.h"

#include "base/text.h"
#include "base/units.h"
#include "os/clock.h"
#include "os/download.h"
#include "os/terminal.h"
#include "os/thread.h"

#include <ctype.h>

enum { STALL_SECONDS = 20, MOST_SECONDS = 3600 };
#define MOST_BYTES UINT64_C(16000000000)
#define PROGRESS_EVERY_NS (100 * NS_PER_MS)

struct http_client {
    struct os_mutex *mutex; // Guards all below.
    bool is_terminal, shows_progress;
    uint64_t received_bytes, expected_bytes, shown_ns;
};

struct transfer {
    struct http_client *client;
    struct download download;
    const char *what;
    FILE *out;
    uint64_t bytes, most_bytes;
};

struct http_client *http_client_new(void)
{
    struct http_client *client = memory_zeroed(1, sizeof *client);
    client->mutex = os_mutex_new();
    client->is_terminal = os_terminal_of(stderr).is_terminal;
    return client;
}

void http_client_free(struct http_client *client)
{
    os_mutex_free(client->mutex);
    free(client);
}

static uint64_t limit_from(const char *variable, uint64_t usual)
{
    const char *text = getenv(variable);
    uint64_t value;
    return text && parse_count(text, &value) && value ? value : usual;
}

static void erase_progress(struct http_client *client)
{
    if (client->shows_progress)
        fputs("\r\033[K", stderr);
    client->shows_progress = false;
}

static void announce(struct transfer *transfer)
{
    uint64_t size = transfer->download.expected_bytes;
    transfer->client->expected_bytes += size;
    struct buffer what = {};
    text_append_printable(&what, transfer->what);
    erase_progress(transfer->client);
    fprintf(stderr, "weft: downloading %s%s%s\n", text_of(&what), size ? ": " : "",
            size ? format_bytes(size).text : "");
    vec_free(&what);
}

static void show_progress(struct transfer *transfer, size_t added)
{
    struct http_client *client = transfer->client;
    os_mutex_lock(client->mutex);
    if (!transfer->bytes)
        announce(transfer);
    client->received_bytes += added;
    uint64_t now = os_monotonic_ns();
    if (client->is_terminal && now - client->shown_ns > PROGRESS_EVERY_NS) {
        erase_progress(client);
        fprintf(stderr, "weft: %s of %s", format_bytes(client->received_bytes).text,
                format_bytes(max_u64(client->expected_bytes, client->received_bytes)).text);
        client->shows_progress = true;
        client->shown_ns = now;
    }
    os_mutex_unlock(client->mutex);
}

static bool is_too_large(const struct transfer *transfer)
{
    return max_u64(transfer->bytes, transfer->download.expected_bytes) > transfer->most_bytes;
}

static bool receive(struct download *download, struct span bytes)
{
    struct transfer *transfer = download->context;
    if (transfer->what && !is_too_large(transfer))
        show_progress(transfer, bytes.size);
    transfer->bytes += bytes.size;
    return !is_too_large(transfer) && fwrite(bytes.data, bytes.size, 1, transfer->out) == 1;
}

static enum http_outcome outcome_of(const struct transfer *transfer, enum download_end end,
                                    struct error *err)
{
    unsigned status = transfer->download.status;
    if (end == DOWNLOAD_DONE)
        return HTTP_DONE;
    if (status == 404 || status == 410)
        return HTTP_NOT_FOUND;
    if (end == DOWNLOAD_BAD_STATUS)
        error_set(err, "it answered with HTTP status %u", status);
    else if (is_too_large(transfer))
        error_set(err, "the file is larger than %s", format_bytes(transfer->most_bytes).text);
    else if (end == DOWNLOAD_REFUSED)
        error_set(err, "the download could not be saved");
    else if (end == DOWNLOAD_CUT_SHORT)
        error_set(err, "the download was cut short");
    else if (end == DOWNLOAD_TIMED_OUT)
        error_set(err, "it timed out; DEBUGINFOD_TIMEOUT gives it more seconds");
    return transfer->download.has_reached_server ? HTTP_FAILED : HTTP_UNREACHABLE;
}

enum http_outcome http_download(struct http_client *client, const char *url, const char *what,
                                FILE *out, struct error *err)
{
    struct transfer transfer = {
        .client = client,
        .download = {url, "Microsoft-Symbol-Server/10 weft/" WEFT_VERSION,
                     limit_from("DEBUGINFOD_TIMEOUT", STALL_SECONDS),
                     limit_from("DEBUGINFOD_MAXTIME", MOST_SECONDS), receive, .context = &transfer},
        .what = what,
        .out = out,
        .most_bytes = limit_from("DEBUGINFOD_MAXSIZE", MOST_BYTES),
    };
    enum http_outcome outcome = outcome_of(&transfer, os_download(&transfer.download, err), err);
    os_mutex_lock(client->mutex);
    erase_progress(client);
    os_mutex_unlock(client->mutex);
    return outcome;
}

char *url_escape(struct arena *owner, const char *text)
{
    char *escaped = arena_alloc(owner, strlen(text) + 1, 3);
    for (char *out = escaped; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        bool is_plain = byte < 0x80 && (isalnum(byte) || strchr("-._~", byte));
        out += snprintf(out, 4, is_plain ? "%c" : "%%%02X", byte);
    }
    return escaped;
}

const char *url_without_password(struct arena *owner, const char *url)
{
    const char *host = strstr(url, "://") ? strstr(url, "://") + 3 : url;
    const char *end = host + strcspn(host, "/");
    while (end > host && end[-1] != '@')
        end--;
    return arena_printf(owner, "%.*s%s", (int)(host - url), url, end);
}
