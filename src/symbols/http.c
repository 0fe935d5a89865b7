#include "symbols/http.h"

#include "base/text.h"
#include "base/units.h"
#include "os/clock.h"
#include "os/library.h"
#include "os/terminal.h"
#include "os/thread.h"

#include <ctype.h>
#include <curl/curl.h>

enum { STALL_SECONDS = 20, STALL_BYTES_PER_SECOND = 1024, MOST_SECONDS = 3600, MOST_REDIRECTS = 8 };
#define MOST_BYTES UINT64_C(16000000000)
#define PROGRESS_EVERY_NS (100 * NS_PER_MS)

struct curl {
    __typeof__(curl_global_init) *global_init;
    __typeof__(curl_easy_init) *init;
    CURLcode (*set)(CURL *, CURLoption, ...);
    __typeof__(curl_easy_perform) *perform;
    CURLcode (*get)(CURL *, CURLINFO, ...);
    __typeof__(curl_easy_strerror) *describe;
    __typeof__(curl_easy_cleanup) *cleanup;
};

struct http_client {
    struct os_mutex *mutex; // Guards all below.
    struct curl curl;
    bool is_loaded, is_terminal, shows_progress;
    uint64_t received_bytes, expected_bytes, shown_ns;
};

struct transfer {
    struct http_client *client;
    CURL *handle;
    const char *url, *what;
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

static bool load_curl(struct curl *curl, struct error *err)
{
    struct os_library *library = os_library_load("curl", 4, err);
    if (!library)
        return error_prefix(err, "symbol servers need libcurl");
#define LOAD(field, name)                                                                          \
    (curl->field = (__typeof__(curl->field))os_library_function(library, name))
    bool loaded = LOAD(global_init, "curl_global_init") && LOAD(init, "curl_easy_init") &&
                  LOAD(set, "curl_easy_setopt") && LOAD(perform, "curl_easy_perform") &&
                  LOAD(get, "curl_easy_getinfo") && LOAD(describe, "curl_easy_strerror") &&
                  LOAD(cleanup, "curl_easy_cleanup");
    return (loaded && curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) ||
           error_set(err, "libcurl cannot be started");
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
    curl_off_t size = 0;
    transfer->client->curl.get(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    transfer->client->expected_bytes += size > 0 ? (uint64_t)size : 0;
    struct buffer what = {0};
    text_append_printable(&what, transfer->what);
    erase_progress(transfer->client);
    fprintf(stderr, "weft: downloading %s%s%s\n", text_of(&what), size > 0 ? ": " : "",
            size > 0 ? format_bytes((uint64_t)size).text : "");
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

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    if (transfer->what && size)
        show_progress(transfer, size);
    transfer->bytes += size;
    return transfer->bytes > transfer->most_bytes ? 0 : fwrite(bytes, one, size, transfer->out);
}

static void configure(const struct curl *curl, struct transfer *transfer)
{
    CURL *handle = transfer->handle;
    long stall_seconds = (long)limit_from("DEBUGINFOD_TIMEOUT", STALL_SECONDS);
    curl->set(handle, CURLOPT_URL, transfer->url);
    curl->set(handle, CURLOPT_USERAGENT, "Microsoft-Symbol-Server/10 weft/" WEFT_VERSION);
    curl->set(handle, CURLOPT_NOSIGNAL, 1L);
    curl->set(handle, CURLOPT_FAILONERROR, 1L);
    curl->set(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl->set(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl->set(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl->set(handle, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
#else
    curl->set(handle, CURLOPT_REDIR_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl->set(handle, CURLOPT_CONNECTTIMEOUT, stall_seconds);
    curl->set(handle, CURLOPT_LOW_SPEED_TIME, stall_seconds);
    curl->set(handle, CURLOPT_LOW_SPEED_LIMIT, (long)STALL_BYTES_PER_SECOND);
    curl->set(handle, CURLOPT_TIMEOUT, (long)limit_from("DEBUGINFOD_MAXTIME", MOST_SECONDS));
    curl->set(handle, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)transfer->most_bytes);
    curl->set(handle, CURLOPT_WRITEFUNCTION, receive);
    curl->set(handle, CURLOPT_WRITEDATA, transfer);
}

static enum http_outcome outcome_of(const struct transfer *transfer, CURLcode code,
                                    struct error *err)
{
    const struct curl *curl = &transfer->client->curl;
    long status = 0;
    curl->get(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_OK)
        return HTTP_DONE;
    if (status == 404 || status == 410 || code == CURLE_FILE_COULDNT_READ_FILE)
        return HTTP_NOT_FOUND;
    if (code == CURLE_FILESIZE_EXCEEDED || transfer->bytes > transfer->most_bytes)
        error_set(err, "the file is larger than %s", format_bytes(transfer->most_bytes).text);
    else if (code == CURLE_HTTP_RETURNED_ERROR)
        error_set(err, "it answered with HTTP status %ld", status);
    else if (code == CURLE_PARTIAL_FILE)
        error_set(err, "the download was cut short");
    else if (code == CURLE_OPERATION_TIMEDOUT)
        error_set(err, "it timed out; DEBUGINFOD_TIMEOUT gives it more seconds");
    else
        error_set(err, "%s", curl->describe(code));
    bool never_answered = !status && code != CURLE_GOT_NOTHING && code != CURLE_RECV_ERROR;
    return never_answered ? HTTP_UNREACHABLE : HTTP_FAILED;
}

enum http_outcome http_download(struct http_client *client, const char *url, const char *what,
                                FILE *out, struct error *err)
{
    os_mutex_lock(client->mutex);
    bool is_loaded = client->is_loaded = client->is_loaded || load_curl(&client->curl, err);
    os_mutex_unlock(client->mutex);
    if (!is_loaded)
        return HTTP_UNREACHABLE;
    struct transfer transfer = {client, client->curl.init(),
                                url,    what,
                                out,    .most_bytes = limit_from("DEBUGINFOD_MAXSIZE", MOST_BYTES)};
    configure(&client->curl, &transfer);
    enum http_outcome outcome = outcome_of(&transfer, client->curl.perform(transfer.handle), err);
    client->curl.cleanup(transfer.handle);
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
