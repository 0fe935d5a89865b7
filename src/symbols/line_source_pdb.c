#include "binary/pdb_lines.h"
#include "os/thread.h"
#include "symbols/line_source.h"

struct pdb_source {
    struct line_source source;
    const struct symbol_file *file;
    struct pdb_lines lines;
    struct pdb_scratch *scratch[OS_MAX_WORKERS];
};

static bool read_unit(struct line_source *source, size_t unit, size_t worker,
                      struct line_builder *out, struct error *err)
{
    struct pdb_source *pdb = (struct pdb_source *)source;
    if (!pdb->scratch[worker])
        pdb->scratch[worker] = pdb_scratch_new();
    return pdb_read_module(&pdb->lines, unit, pdb->scratch[worker], out, err) ||
           symbol_blame_damage(err, pdb->file);
}

static void close_source(struct line_source *source)
{
    struct pdb_source *pdb = (struct pdb_source *)source;
    for (size_t i = 0; i < OS_MAX_WORKERS; i++)
        pdb_scratch_free(pdb->scratch[i]);
    pdb_lines_deinit(&pdb->lines);
    free(pdb);
}

struct line_source *line_source_of_pdb(const struct symbol_file *file, struct interner *notes)
{
    struct pdb_source *pdb = memory_zeroed(1, sizeof *pdb);
    struct error err;
    bool intact =
        pdb_lines_init(&pdb->lines, &file->binary.pdb, &err) || symbol_blame_damage(&err, file);
    if (!intact)
        symbol_note(notes, "%s", err.message);
    pdb->file = file;
    pdb->source = (struct line_source){pdb->lines.modules.list.count, pdb->lines.modules.code,
                                       !intact, read_unit, close_source};
    return &pdb->source;
}
