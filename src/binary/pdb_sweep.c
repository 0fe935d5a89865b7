#include "binary/pdb_sweep.h"

#include "base/sort.h"

struct level {
    uint32_t site, file, line; // `site` is 0 while there is none.
};

// A call gets a new scope whenever the place that it is called from changes.
static uint32_t scope_for(struct pdb_site *site, struct line_scope wanted, struct line_builder *out)
{
    if (!site->scope || memcmp(&out->scopes.items[site->scope - 1], &wanted, sizeof wanted) != 0)
        site->scope = line_builder_add_scope(out, wanted);
    return site->scope;
}

static uint32_t function_scope(struct pdb_site *function, struct line_builder *out)
{
    struct line_scope scope = {0, function->name, function->file, function->line};
    return function->scope ? function->scope
                           : (function->scope = line_builder_add_scope(out, scope));
}

static void describe(struct pdb_site *sites, const struct level *levels, uint64_t start,
                     uint64_t end, struct line_builder *out)
{
    struct level place = levels[PDB_LEVEL_LINES];
    uint32_t outer = levels[PDB_LEVEL_FUNCTION].site;
    uint32_t scope = outer ? function_scope(&sites[outer - 1], out) : 0;
    for (size_t level = PDB_LEVEL_FUNCTION + 1; level < PDB_LEVELS && levels[level].site; level++) {
        struct pdb_site *site = &sites[levels[level].site - 1];
        if (site->parent != outer)
            break;
        scope =
            scope_for(site, (struct line_scope){scope, site->name, place.file, place.line}, out);
        place = levels[level];
        outer = place.site;
    }
    vec_push(&out->rows, {start, place.file, place.line});
    struct line_range *last =
        out->ranges.count ? &out->ranges.items[out->ranges.count - 1] : nullptr;
    if (last && last->owner == scope && last->end == start)
        last->end = end;
    else if (scope)
        vec_push(&out->ranges, {start, end, scope});
}

void pdb_sweep_run(struct pdb_sweep *sweep, struct line_builder *out)
{
    struct level levels[PDB_LEVELS] = {};
    vec_sort_by_leading_u64(&sweep->events);
    vec_each (event, &sweep->events) {
        struct level *level = &levels[sweep->sites.items[event->site - 1].level];
        if (!event->ends)
            *level = (struct level){event->site, event->file, event->line};
        else if (level->site == event->site)
            *level = (struct level){};
        if (event + 1 == sweep->events.items + sweep->events.count)
            line_builder_end_sequence(out, event->address);
        else if (event[1].address != event->address)
            describe(sweep->sites.items, levels, event->address, event[1].address, out);
    }
    sweep->sites.count = sweep->events.count = 0;
}

void pdb_sweep_free(struct pdb_sweep *sweep)
{
    vec_free(&sweep->sites);
    vec_free(&sweep->events);
}
