#include "server/server.h"

#include "base/text.h"
#include "export/page/page.h"
#include "os/desktop.h"

#include <civetweb.h>
#include <stdatomic.h>

enum { SECRET_BYTES = 16, MOST_PARAMETERS = 32 };

struct server {
    struct served_recording *recording;
    struct mg_context *context;
    struct buffer page;
    const char *root, *launch_path; // Each is "/SECRET/".
    const char *url, *launch_url;
    atomic_flag is_launched;
    struct arena texts;
};

static int reply(struct mg_connection *connection, int status, const char *type,
                 const char *more_headers, struct span body)
{
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\n"
              "Content-Type: %s; charset=utf-8\r\n"
              "Content-Length: %llu\r\n"
              "Cache-Control: no-store\r\n"
              "Content-Security-Policy: frame-ancestors 'none'\r\n"
              "Cross-Origin-Resource-Policy: same-origin\r\n"
              "Referrer-Policy: same-origin\r\n"
              "X-Content-Type-Options: nosniff\r\n"
              "Connection: close\r\n%s\r\n",
              status, mg_get_response_code_text(connection, status), type,
              (unsigned long long)body.size, more_headers);
    mg_write(connection, body.data, body.size);
    return status;
}

static int refuse(struct mg_connection *connection, int status, const char *reason)
{
    return reply(connection, status, "text/plain", "", span_of_text(reason));
}

// Another site that makes its own name resolve to this machine still sends that name as the Host.
// The port is not checked, because a tunnel may change it.
static bool is_from_own_page(const struct mg_connection *connection)
{
    const char *host = mg_get_header(connection, "Host");
    const char *origin = mg_get_header(connection, "Origin");
    if (!host)
        return false;
    struct span name = {(const uint8_t *)host, strcspn(host, ":")};
    const char *port = host + name.size + (host[name.size] == ':');
    return (span_equal(name, span_of_text("127.0.0.1")) ||
            span_equal(name, span_of_text("localhost"))) &&
           !port[strspn(port, "0123456789")] &&
           (!origin || (strncmp(origin, "http://", 7) == 0 && strcmp(origin + 7, host) == 0));
}

// What follows the secret, or null. The time taken does not tell how much of a guess was right.
static const char *after_secret(const char *path, const char *secret)
{
    size_t size = strlen(secret);
    if (!path || strlen(path) < size)
        return nullptr;
    uint8_t difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= (uint8_t)(path[i] ^ secret[i]);
    return difference ? nullptr : path + size;
}

static bool ask(struct server *server, const char *name, const char *query_string,
                struct buffer *out, struct error *err)
{
    struct buffer copy = {};
    struct mg_header fields[MOST_PARAMETERS];
    struct parameter parameters[MOST_PARAMETERS];
    struct question question = {name, parameters, 0};
    buffer_text(&copy, query_string ? query_string : "");
    int count = mg_split_form_urlencoded((char *)copy.items, fields, MOST_PARAMETERS);
    for (int i = 0; i < count; i++)
        if (fields[i].name && fields[i].value)
            parameters[question.parameter_count++] =
                (struct parameter){fields[i].name, fields[i].value};
    bool is_answered = served_recording_answer(server->recording, &question, out, err);
    vec_free(&copy);
    return is_answered;
}

static int serve_api(struct server *server, struct mg_connection *connection, const char *name)
{
    const struct mg_request_info *request = mg_get_request_info(connection);
    enum control_command command = control_command_named(span_of_text(name));
    bool changes_capture = command <= CONTROL_SNAPSHOT;
    if (strcmp(request->request_method, changes_capture ? "POST" : "GET") != 0)
        return refuse(connection, 405, changes_capture ? "This needs POST." : "This needs GET.");

    struct buffer out = {};
    struct error err;
    bool is_answered =
        command == CONTROL_COMMANDS
            ? ask(server, name, request->query_string, &out, &err)
            : served_recording_control(server->recording,
                                       changes_capture ? command : CONTROL_IDENTIFY, &out, &err);
    int status = is_answered ? reply(connection, 200, "application/json", "", buffer_view(&out))
                             : refuse(connection, 400, err.message);
    vec_free(&out);
    return status;
}

static int redirect_to_page(const struct server *server, struct mg_connection *connection)
{
    struct buffer location = {};
    buffer_printf(&location, "Location: %s\r\n", server->root);
    int status = reply(connection, 303, "text/plain", text_of(&location), span_of_text(""));
    vec_free(&location);
    return status;
}

// Answers every request itself, so civetweb never looks for a file.
static int serve(struct mg_connection *connection)
{
    const struct mg_request_info *request = mg_get_request_info(connection);
    struct server *server = request->user_data;
    if (!is_from_own_page(connection))
        return refuse(connection, 403, "weft answers only its own page, on this machine.");
    if (after_secret(request->local_uri, server->launch_path) &&
        !atomic_flag_test_and_set(&server->is_launched))
        return redirect_to_page(server, connection);
    const char *path = after_secret(request->local_uri, server->root);
    if (path && strncmp(path, "api/", 4) == 0)
        return serve_api(server, connection, path + 4);
    if (!path || *path || strcmp(request->request_method, "GET") != 0)
        return refuse(connection, 404, "Open the whole address that `weft view` printed.");
    served_recording_refresh(server->recording);
    return reply(connection, 200, "text/html", "", buffer_view(&server->page));
}

static const char *new_secret_path(struct arena *owner, struct error *err)
{
    uint8_t secret[SECRET_BYTES];
    if (!os_random_bytes(secret, sizeof secret, err))
        return nullptr;
    const char *digits = "";
    for (size_t i = 0; i < sizeof secret; i++)
        digits = arena_printf(owner, "%s%02x", digits, secret[i]);
    return arena_printf(owner, "/%s/", digits);
}

static bool listen_on_loopback(struct server *server, uint16_t port, struct error *err)
{
    // A browser opens up to six connections, and may leave some of them idle for a while.
    const char *options[] = {
        "listening_ports",
        arena_printf(&server->texts, "127.0.0.1:%u", port),
        "num_threads",
        "16",
        "tcp_nodelay",
        "1",
        "request_timeout_ms",
        "10000",
        "max_request_size",
        "262144",
        nullptr,
    };
    struct mg_callbacks callbacks = {.begin_request = serve};
    struct mg_server_port bound;
    server->context = mg_start(&callbacks, server, options);
    if (!server->context || mg_get_server_ports(server->context, 1, &bound) != 1)
        return port ? error_set(err,
                                "cannot listen on port %u; it may be in use. Without --port, "
                                "weft finds a free one",
                                port)
                    : error_set(err, "cannot listen on 127.0.0.1; `weft export --to html` makes "
                                     "the same page as a file");
    const char *origin = arena_printf(&server->texts, "http://127.0.0.1:%d", bound.port);
    server->url = arena_printf(&server->texts, "%s%s", origin, server->root);
    server->launch_url = arena_printf(&server->texts, "%s%s", origin, server->launch_path);
    return true;
}

struct server *server_start(struct served_recording *recording, uint16_t port, struct error *err)
{
    struct server *server = memory_zeroed(1, sizeof *server);
    *server = (struct server){.recording = recording, .is_launched = ATOMIC_FLAG_INIT};
    mg_init_library(0);
    page_write(&server->page, (struct span){});
    server->root = new_secret_path(&server->texts, err);
    server->launch_path = new_secret_path(&server->texts, err);
    if (server->root && server->launch_path && listen_on_loopback(server, port, err))
        return server;
    if (server->context)
        mg_stop(server->context);
    vec_free(&server->page);
    arena_free(&server->texts);
    free(server);
    return nullptr;
}

const char *server_url(const struct server *server)
{
    return server->url;
}

const char *server_launch_url(const struct server *server)
{
    return server->launch_url;
}
