#include "symbols/server.h"

#include "os/clock.h"
#include "symbols/download.h"
#include "symbols/store.h"

#define MISS_KIND "miss"
enum { MISS_MINUTES = 10 };

struct request {
    struct http_client *client;
    struct server *server;
    const struct symbol_query *query;
    const char *shown_server, *module_name;
    struct symbol_file *file;
    struct error err;
    struct arena arena;
};

// When it gives HTTP_DONE, the caller must end the draft.
static enum http_outcome download(struct request *request, const char *place, bool is_large,
                                  struct cache_draft *draft)
{
    if (!download_begin(draft, request->query, &request->err))
        return HTTP_FAILED;
    const char *url = arena_printf(&request->arena, "%s/%s", request->server->location, place);
    const char *what = arena_printf(&request->arena, "symbols for %s from %s", request->module_name,
                                    request->shown_server);
    enum http_outcome outcome =
        http_download(request->client, url, is_large ? what : nullptr, draft->file, &request->err);
    if (outcome == HTTP_DONE)
        fflush(draft->file);
    else
        cache_draft_discard(draft);
    return outcome;
}

static enum http_outcome fetch(struct request *request, const char *place, enum store_file kind)
{
    struct cache_draft draft;
    enum http_outcome outcome = download(request, place, kind != STORE_POINTER, &draft);
    if (outcome != HTTP_DONE)
        return outcome;
    const struct symbol_query *query = request->query;
    const char *origin = arena_printf(&request->arena, "%s/%s", request->shown_server, place);
    const char *store = request->server->local_store;
    const char *kept_at = store ? store_path(&request->arena, query, store, STORE_PLAIN) : nullptr;
    if (kind == STORE_PLAIN) {
        request->file = download_finish(&draft, query, origin, kept_at);
        return outcome;
    }
    if (kind == STORE_CABINET)
        request->file = download_from_cabinet(draft.path, query, origin, kept_at);
    else // A server does not get to choose which of this machine's files and shares are opened.
        symbol_note(query->notes,
                    "%s says \"%s\". If that is a place that you trust, give it to --symbols",
                    origin, store_pointer_text(&request->arena, draft.path));
    cache_draft_discard(&draft);
    return outcome;
}

static enum http_outcome ask_store(struct request *request, bool has_two_tiers)
{
    enum http_outcome outcome = HTTP_NOT_FOUND;
    for (enum store_file kind = STORE_PLAIN; kind <= STORE_POINTER && outcome == HTTP_NOT_FOUND;
         kind++)
        outcome = fetch(
            request, store_place(&request->arena, request->query, kind, has_two_tiers, true), kind);
    return outcome;
}

static enum http_outcome ask_microsoft(struct request *request)
{
    enum http_outcome outcome = ask_store(request, false);
    struct cache_draft draft;
    if (outcome != HTTP_NOT_FOUND || download(request, "index2.txt", false, &draft) != HTTP_DONE)
        return outcome;
    cache_draft_discard(&draft);
    return ask_store(request, true);
}

static bool missed_lately(struct span key)
{
    struct cache_entry entry;
    cache_get(MISS_KIND, key, &entry);
    struct cursor in = cursor_at(entry.contents, 0);
    uint64_t age_ns = os_unix_time_ns() - cursor_u64(&in);
    cache_release(&entry);
    return age_ns < NS_PER_S * 60 * MISS_MINUTES;
}

static enum http_outcome ask(struct request *request, const char *place)
{
    struct server *server = request->server;
    struct span key = span_of_text(arena_printf(&request->arena, "%s/%s", server->location, place));
    if (missed_lately(key))
        return HTTP_NOT_FOUND;
    if (server->is_unreachable) {
        error_set(&request->err, "it did not answer earlier");
        return HTTP_UNREACHABLE;
    }
    enum http_outcome outcome = server->kind == SERVER_DEBUGINFOD
                                    ? fetch(request, place, STORE_PLAIN)
                                    : ask_microsoft(request);
    uint64_t now = os_unix_time_ns();
    if (outcome == HTTP_NOT_FOUND)
        cache_put(MISS_KIND, key, (struct span){(const uint8_t *)&now, sizeof now});
    if (outcome == HTTP_UNREACHABLE)
        server->is_unreachable = true;
    return outcome;
}

// Null when the server cannot have the file.
static const char *place_on(struct arena *owner, const struct server *server,
                            const struct symbol_query *query)
{
    if (server->kind == SERVER_MICROSOFT)
        return store_place(owner, query, STORE_PLAIN, false, true);
    if (server->kind == SERVER_DEBUGINFOD && !query->pdb_path)
        return arena_printf(owner, "buildid/%s/debuginfo", symbol_id_text(owner, query->id));
    return nullptr;
}

struct symbol_file *server_ask(struct http_client *client, struct server *server,
                               const struct symbol_query *query)
{
    struct request request = {client, server, query,
                              .module_name = path_last_part(query->module_path)};
    request.shown_server = url_without_password(&request.arena, server->location);
    const char *place = place_on(&request.arena, server, query);
    enum http_outcome outcome = place ? ask(&request, place) : HTTP_DONE;
    if (outcome == HTTP_NOT_FOUND)
        symbol_note(query->notes,
                    "%s has no symbols for %s. It is asked again after %d minutes, or after `weft "
                    "cache clear`",
                    request.shown_server, request.module_name, MISS_MINUTES);
    else if (outcome != HTTP_DONE)
        symbol_note(query->notes, "%s gave no symbols for %s: %s", request.shown_server,
                    request.module_name, request.err.message);
    arena_free(&request.arena);
    return request.file;
}
