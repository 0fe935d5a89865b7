#include "os/download.h"

#include "os/clock.h"
#include "os/windows/win32.h"

#include <stdlib.h>
#include <winhttp.h>

#define WINHTTP(name) WIN32_LATE("winhttp.dll", WinHttp##name)

struct transfer {
    struct arena arena;
    struct download *download;
    HINTERNET session, connection, request;
};

// Wine passes on the socket's error.
static bool is_timeout(DWORD code)
{
    return code == ERROR_WINHTTP_TIMEOUT || code == WSAETIMEDOUT;
}

static enum download_end end_of_failure(struct error *err)
{
    static const struct {
        DWORD code;
        const char *text;
    } causes[] = {
        {ERROR_WINHTTP_INVALID_URL, "the URL is malformed"},
        {ERROR_WINHTTP_UNRECOGNIZED_SCHEME, "the URL begins with neither http nor https"},
        {ERROR_WINHTTP_NAME_NOT_RESOLVED, "its name is not known"},
        {ERROR_WINHTTP_CANNOT_CONNECT, "no connection could be made"},
        {ERROR_WINHTTP_CONNECTION_ERROR, "the connection was lost"},
        {ERROR_WINHTTP_INVALID_SERVER_RESPONSE, "its answer is not HTTP"},
        {ERROR_WINHTTP_REDIRECT_FAILED, "its redirection cannot be followed"},
        {ERROR_WINHTTP_SECURE_FAILURE, "its certificate is not trusted"},
    };
    DWORD code = GetLastError();
    if (is_timeout(code))
        return DOWNLOAD_TIMED_OUT;
    error_set_win32(err, "the request failed");
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].code == code)
            error_set(err, "%s", causes[i].text);
    return DOWNLOAD_BROKEN;
}

static bool open_session(struct transfer *transfer)
{
    int stall_ms = (int)min_u64(transfer->download->stall_seconds, INT_MAX / 1000) * 1000;
    transfer->session = WINHTTP(Open)(win32_wide(&transfer->arena, transfer->download->user_agent),
                                      WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, nullptr, nullptr, 0);
    return transfer->session &&
           WINHTTP(SetTimeouts)(transfer->session, stall_ms, stall_ms, stall_ms, stall_ms) &&
           WINHTTP(SetOption)(transfer->session, WINHTTP_OPTION_RECEIVE_RESPONSE_TIMEOUT, &stall_ms,
                              sizeof stall_ms);
}

static bool open_request(struct transfer *transfer)
{
    const wchar_t *url = win32_wide(&transfer->arena, transfer->download->url);
    DWORD room = 3 * (DWORD)wcslen(url) + 1;
    URL_COMPONENTS parts = {
        .dwStructSize = sizeof parts,
        .lpszHostName = arena_new(&transfer->arena, wchar_t, room),
        .lpszUserName = arena_new(&transfer->arena, wchar_t, room),
        .lpszPassword = arena_new(&transfer->arena, wchar_t, room),
        .lpszUrlPath = arena_new(&transfer->arena, wchar_t, room),
    };
    parts.dwHostNameLength = parts.dwUserNameLength = room;
    parts.dwPasswordLength = parts.dwUrlPathLength = room;
    if (!WINHTTP(CrackUrl)(url, 0, 0, &parts))
        return false;
    transfer->connection = WINHTTP(Connect)(transfer->session, parts.lpszHostName, parts.nPort, 0);
    if (!transfer->connection)
        return false;
    DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE |
                  (parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);
    transfer->request = WINHTTP(OpenRequest)(transfer->connection, L"GET", parts.lpszUrlPath,
                                             nullptr, nullptr, nullptr, flags);
    return transfer->request &&
           (!*parts.lpszUserName ||
            WINHTTP(SetCredentials)(transfer->request, WINHTTP_AUTH_TARGET_SERVER,
                                    WINHTTP_AUTH_SCHEME_BASIC, parts.lpszUserName,
                                    parts.lpszPassword, nullptr));
}

static uint64_t number_in_header(HINTERNET request, DWORD header)
{
    wchar_t text[32];
    DWORD size = sizeof text;
    bool is_there = WINHTTP(QueryHeaders)(request, header, nullptr, text, &size, nullptr);
    return is_there ? _wcstoui64(text, nullptr, 10) : 0;
}

static enum download_end read_body(struct transfer *transfer, struct error *err)
{
    struct download *download = transfer->download;
    uint64_t start_ns = os_monotonic_ns(), bytes = 0;
    uint8_t piece[64 << 10];
    for (DWORD size;; bytes += size) {
        // ReadData alone would wait until the piece is full, however slowly that goes.
        if (!WINHTTP(QueryDataAvailable)(transfer->request, &size) ||
            (size &&
             !WINHTTP(ReadData)(transfer->request, piece, min_u64(size, sizeof piece), &size)))
            return end_of_failure(err);
        if (!size)
            return bytes < download->expected_bytes ? DOWNLOAD_CUT_SHORT : DOWNLOAD_DONE;
        if (!download->receive(download, (struct span){piece, size}))
            return DOWNLOAD_REFUSED;
        uint64_t seconds = (os_monotonic_ns() - start_ns) / NS_PER_S;
        if (seconds >= download->most_seconds ||
            (seconds >= download->stall_seconds &&
             bytes / DOWNLOAD_STALL_BYTES_PER_SECOND < seconds))
            return DOWNLOAD_TIMED_OUT;
    }
}

static enum download_end perform(struct transfer *transfer, struct error *err)
{
    struct download *download = transfer->download;
    if (!open_session(transfer) || !open_request(transfer))
        return end_of_failure(err);
    WINHTTP(SetOption)
    (transfer->request, WINHTTP_OPTION_MAX_HTTP_AUTOMATIC_REDIRECTS,
     &(DWORD){DOWNLOAD_MOST_REDIRECTS}, sizeof(DWORD));
    if (!WINHTTP(SendRequest)(transfer->request, nullptr, 0, nullptr, 0, 0, 0))
        return end_of_failure(err);
    if (!WINHTTP(ReceiveResponse)(transfer->request, nullptr)) {
        download->has_reached_server = !is_timeout(GetLastError());
        return end_of_failure(err);
    }
    download->has_reached_server = true;
    download->status = (unsigned)number_in_header(transfer->request, WINHTTP_QUERY_STATUS_CODE);
    download->expected_bytes = number_in_header(transfer->request, WINHTTP_QUERY_CONTENT_LENGTH);
    return download->status >= 300 ? DOWNLOAD_BAD_STATUS : read_body(transfer, err);
}

enum download_end os_download(struct download *download, struct error *err)
{
    struct transfer transfer = {.download = download};
    enum download_end end = perform(&transfer, err);
    const HINTERNET handles[] = {transfer.request, transfer.connection, transfer.session};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        if (handles[i])
            WINHTTP(CloseHandle)(handles[i]);
    arena_free(&transfer.arena);
    return end;
}
