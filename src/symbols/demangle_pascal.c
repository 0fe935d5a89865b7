// Free Pascal writes [KIND_$][P$]UNIT[$_$SCOPES]_$$_NAME[$PARAMETER...][$$RESULT], in capitals.
// P$ marks the program, as opposed to a unit, and each class among the scopes ends with _$_.
#include "symbols/demangle_pascal.h"

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static const char *find_before(const char *text, const char *end, const char *wanted)
{
    size_t size = strlen(wanted);
    for (; text + size <= end; text++)
        if (memcmp(text, wanted, size) == 0)
            return text;
    return end;
}

// A "$" in a scope starts a generic's checksum or an enclosing routine's parameters.
static void add_scope(struct buffer *out, const char *start, const char *end)
{
    buffer_bytes(out, start, (size_t)(find_before(start, end, "$") - start));
    buffer_bytes(out, ".", 1);
}

static void add_routine(struct buffer *out, const char *name)
{
    name = after_prefix(name, "$"); // Operators and the compiler's own routines.
    const char *end = find_before(name, name + strlen(name), "$$");
    const char *mark = find_before(name, end, "$");
    buffer_bytes(out, name, (size_t)(mark - name));
    if (mark == end)
        return;
    buffer_bytes(out, "(", 1);
    for (const char *at = mark + 1; at < end; at++)
        buffer_bytes(out, *at == '$' ? ", " : at, *at == '$' ? 2 : 1);
    buffer_bytes(out, ")", 1);
}

bool demangle_pascal(struct buffer *out, const char *symbol)
{
    const char *end = strstr(symbol, "_$$_");
    if (!end || !end[4])
        return false;
    const char *unit = after_prefix(after_prefix(after_prefix(symbol, "U_$"), "TC_$"), "P$");
    const char *scopes = find_before(unit, end, "$_$");
    if (unit >= end || find_before(unit, scopes, "$") != scopes)
        return false;
    add_scope(out, unit, scopes);
    for (const char *scope = scopes + 3; scope < end;) {
        const char *scope_end = find_before(scope, end, "_$_");
        add_scope(out, scope, scope_end);
        scope = scope_end + 3;
    }
    add_routine(out, end + 4);
    return true;
}

bool demangle_delphi(struct buffer *out, const char *symbol)
{
    const char *types = strchr(symbol, '$');
    if (!types || strchr(symbol, '%'))
        return false;
    // A second "@" starts the name of one of the compiler's helpers.
    for (const char *at = symbol + 1; at < types; at++)
        buffer_bytes(out, *at == '@' && at[-1] != '@' ? "." : at, 1);
    if (types[-1] != '@')
        return true;
    const char *name = after_prefix(types, "$bctr$") != types   ? "Create"
                       : after_prefix(types, "$bdtr$") != types ? "Destroy"
                                                                : "";
    buffer_bytes(out, name, strlen(name));
    return *name;
}
