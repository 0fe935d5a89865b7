#include "symbols/server_list.h"

#include <ctype.h>

// Takes the next piece from `*rest`, without the blanks and quotes around it. Null at the end.
static char *next_piece(char **rest, const char *separators)
{
    static const char padding[] = " \t\r\n\"";
    char *piece = *rest;
    if (!piece)
        return nullptr;
    char *end = piece + strcspn(piece, separators);
    *rest = *end ? end + 1 : nullptr;
    while (end > piece && (strchr(padding, end[-1]) || (end[-1] == '/' && end > piece + 1)))
        end--;
    *end = 0;
    return piece + strspn(piece, padding);
}

static bool is_keyword(const char *text, const char *keyword)
{
    for (; *keyword; keyword++, text++)
        if (tolower((unsigned char)*text) != *keyword)
            return false;
    return !*text;
}

static char *variable(struct arena *owner, const char *name)
{
    const char *text = getenv(name);
    return text ? arena_text(owner, span_of_text(text)) : nullptr;
}

// An element is FOLDER, cache*FOLDER, srv*[FOLDER*]...URL or symsrv*DLL*[FOLDER*]...URL.
static void add_element(struct server_list *list, char *element, const char **shared_store)
{
    const char *piece = next_piece(&element, "*");
    bool is_cache = element && is_keyword(piece, "cache");
    if (element && is_keyword(piece, "symsrv"))
        next_piece(&element, "*");
    if (element)
        piece = next_piece(&element, "*");
    for (const char *store = nullptr; piece; piece = next_piece(&element, "*")) {
        if (strstr(piece, "://")) {
            vec_push(list, {SERVER_MICROSOFT, piece, store ? store : *shared_store, false});
        } else if (*piece) {
            vec_push(list, {SERVER_FOLDER, piece, nullptr, false});
            store = store ? store : piece;
            *shared_store = is_cache ? piece : *shared_store;
        }
    }
}

void server_list_read(struct arena *owner, struct server_list *list)
{
    char *rest = variable(owner, "DEBUGINFOD_URLS");
    for (const char *url; (url = next_piece(&rest, " \t\r\n"));)
        if (*url && strncmp(url, "ima:", 4) != 0) // Those set a policy for signatures.
            vec_push(list, {SERVER_DEBUGINFOD, url, nullptr, false});
    rest = variable(owner, "_NT_SYMBOL_PATH");
    const char *shared_store = nullptr;
    for (char *element; (element = next_piece(&rest, ";"));)
        add_element(list, element, &shared_store);
}
