#include "binary/pdb_lines.h"
#include "binary/pdb_symbols.h"
#include "symbol_checks.h"

static void read_names(const struct pdb *pdb, const struct pdb_modules *modules)
{
    struct name_builder functions = {}, variables = {};
    struct buffer scratch = {};
    for (size_t i = 0; i < modules->list.count; i++)
        pdb_add_module_names(pdb, modules, i, &scratch, &functions);
    vec_free(&scratch);
    check_names(pdb_finish_function_names(pdb, modules, &functions), &functions);
    check_names(pdb_read_variable_names(pdb, &variables), &variables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pdb pdb;
    struct error err;
    if (!pdb_init(&pdb, (struct span){data, size}, &err))
        return 0;
    pdb_symbol_address(&pdb, 0x1010);
    struct pdb_lines lines;
    pdb_lines_init(&lines, &pdb, &err);
    read_names(&pdb, &lines.modules);
    struct pdb_scratch *scratch = pdb_scratch_new();
    struct line_builder builder = {};
    for (size_t i = 0; i < lines.modules.list.count; i++) {
        pdb_read_module(&lines, i, scratch, &builder, &err);
        check_lines(&builder);
    }
    line_builder_free(&builder);
    pdb_scratch_free(scratch);
    pdb_lines_deinit(&lines);
    pdb_deinit(&pdb);
    return 0;
}
