#include "os/download.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>

static struct {
    typeof(curl_global_init) *global_init;
    typeof(curl_easy_init) *init;
    CURLcode (*set)(CURL *, CURLoption, ...);
    typeof(curl_easy_perform) *perform;
    CURLcode (*get)(CURL *, CURLINFO, ...);
    typeof(curl_easy_strerror) *describe;
    typeof(curl_easy_cleanup) *cleanup;
    bool is_ready;
    struct error failure;
} curl;

struct transfer {
    struct download *download;
    CURL *handle;
};

static void load_curl(void)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        error_set(&curl.failure, "symbol servers need libcurl: %s", dlerror());
        return;
    }
#define LOAD(field, name) (curl.field = (typeof(curl.field))dlsym(library, name))
    bool loaded = LOAD(global_init, "curl_global_init") && LOAD(init, "curl_easy_init") &&
                  LOAD(set, "curl_easy_setopt") && LOAD(perform, "curl_easy_perform") &&
                  LOAD(get, "curl_easy_getinfo") && LOAD(describe, "curl_easy_strerror") &&
                  LOAD(cleanup, "curl_easy_cleanup");
    curl.is_ready = (loaded && curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) ||
                    error_set(&curl.failure, "libcurl cannot be started");
}

static size_t receive(char *bytes, size_t one, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct download *download = transfer->download;
    curl_off_t expected = 0;
    curl.get(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &expected);
    download->expected_bytes = expected > 0 ? (uint64_t)expected : 0;
    struct span piece = {(const uint8_t *)bytes, one * count};
    return piece.size && download->receive(download, piece) ? piece.size : 0;
}

static void configure(struct transfer *transfer)
{
    CURL *handle = transfer->handle;
    const struct download *download = transfer->download;
    curl.set(handle, CURLOPT_URL, download->url);
    curl.set(handle, CURLOPT_USERAGENT, download->user_agent);
    curl.set(handle, CURLOPT_NOSIGNAL, 1L);
    curl.set(handle, CURLOPT_FAILONERROR, 1L);
    curl.set(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl.set(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl.set(handle, CURLOPT_MAXREDIRS, (long)DOWNLOAD_MOST_REDIRECTS);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl.set(handle, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
#else
    curl.set(handle, CURLOPT_REDIR_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl.set(handle, CURLOPT_CONNECTTIMEOUT, (long)download->stall_seconds);
    curl.set(handle, CURLOPT_LOW_SPEED_TIME, (long)download->stall_seconds);
    curl.set(handle, CURLOPT_LOW_SPEED_LIMIT, (long)DOWNLOAD_STALL_BYTES_PER_SECOND);
    curl.set(handle, CURLOPT_TIMEOUT, (long)download->most_seconds);
    curl.set(handle, CURLOPT_WRITEFUNCTION, receive);
    curl.set(handle, CURLOPT_WRITEDATA, transfer);
}

static enum download_end end_of(CURLcode code, struct error *err)
{
    switch (code) {
    case CURLE_OK:
        return DOWNLOAD_DONE;
    case CURLE_HTTP_RETURNED_ERROR:
    case CURLE_FILE_COULDNT_READ_FILE:
        return DOWNLOAD_BAD_STATUS;
    case CURLE_WRITE_ERROR:
        return DOWNLOAD_REFUSED;
    case CURLE_PARTIAL_FILE:
        return DOWNLOAD_CUT_SHORT;
    case CURLE_OPERATION_TIMEDOUT:
        return DOWNLOAD_TIMED_OUT;
    default:
        error_set(err, "%s", curl.describe(code));
        return DOWNLOAD_BROKEN;
    }
}

enum download_end os_download(struct download *download, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_curl);
    if (!curl.is_ready) {
        *err = curl.failure;
        return DOWNLOAD_BROKEN;
    }
    struct transfer transfer = {download, curl.init()};
    configure(&transfer);
    CURLcode code = curl.perform(transfer.handle);
    long status = 0;
    curl.get(transfer.handle, CURLINFO_RESPONSE_CODE, &status);
    curl.cleanup(transfer.handle);
    download->status = code == CURLE_FILE_COULDNT_READ_FILE ? 404 : (unsigned)status;
    download->has_reached_server = status || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR;
    return end_of(code, err);
}
