#include "binary/delphi_map_lines.h"
#include "symbols/line_source.h"

struct map_source {
    struct line_source source;
    const struct symbol_file *file;
    struct delphi_lines lines;
};

static bool read_unit(struct line_source *source, size_t unit, size_t, struct line_builder *out,
                      struct error *err)
{
    const struct map_source *map = (struct map_source *)source;
    if (delphi_read_unit(&map->lines, unit, out))
        return true;
    error_set(err, "the lines of %s cannot be read",
              (const char *)map->lines.units.keys.items[unit].data);
    return symbol_blame_damage(err, map->file);
}

static void close_source(struct line_source *source)
{
    struct map_source *map = (struct map_source *)source;
    delphi_lines_deinit(&map->lines);
    free(map);
}

struct line_source *line_source_of_map(const struct symbol_file *file)
{
    struct map_source *map = memory_zeroed(1, sizeof *map);
    delphi_lines_init(&map->lines, &file->binary.map);
    map->file = file;
    map->source = (struct line_source){map->lines.units.keys.count, map->lines.code, false,
                                       read_unit, close_source};
    return &map->source;
}
