#include "binary/pdb_lines.h"

#include "base/table.h"
#include "binary/pdb_sweep.h"
#include "binary/pdb_symbols.h"
#include "binary/strings.h"

enum { SUBSECTION_LINES = 0xf2, SUBSECTION_FILES = 0xf4, SUBSECTION_INLINEES = 0xf6 };
enum { LINE_BITS = 0xffffff, LINE_HIDDEN = 0xfeefee, LINE_STEP_INTO = 0xf00f00 };

// The "binary annotations" that make up an inlined call's line table.
enum annotation {
    ANNOTATION_END,
    SET_OFFSET,
    SET_PART,
    ADD_OFFSET,
    SET_LENGTH,
    SET_FILE,
    ADD_LINE,
    ADD_OFFSET_AND_LINE = 11,
    SET_LENGTH_AND_ADD_OFFSET,
};

struct inlinee {
    uint32_t file_id, line;
    uint32_t name; // Its string plus 1, once something has used it.
};

struct pdb_scratch {
    struct buffer stream;
    struct pdb_sweep sweep;
    struct table files;    // From an offset among the checksums to a string, plus 1.
    struct table inlinees; // From an id to a place in `inlinee_list`, plus 1.
    struct table sites;    // From an address and a level to the first site there.
    VEC(struct inlinee) inlinee_list;
    VEC(uint64_t) parts; // The present function's address, then those of its moved parts.
    VEC(uint32_t) open_sites;
};

struct reader {
    const struct pdb_lines *lines;
    struct pdb_scratch *scratch;
    struct line_builder *out;
    struct span checksums;
    uint64_t base; // What the annotations of the calls now open count from.
};

bool pdb_lines_init(struct pdb_lines *lines, const struct pdb *pdb, struct error *err)
{
    *lines = (struct pdb_lines){.pdb = pdb};
    struct msf_stream stream = pdb_named_stream(pdb, "/names");
    struct cursor in =
        cursor_at(msf_read(&pdb->msf, stream, 0, stream.size, &lines->file_names_copy), 8);
    lines->file_names = strings_terminated(cursor_take(&in, cursor_u32(&in)));
    pdb_types_init(&lines->types, pdb);
    return pdb_modules_init(&lines->modules, pdb, err);
}

void pdb_lines_deinit(struct pdb_lines *lines)
{
    pdb_modules_deinit(&lines->modules);
    pdb_types_deinit(&lines->types);
    vec_free(&lines->file_names_copy);
}

struct pdb_scratch *pdb_scratch_new(void)
{
    return memory_zeroed(1, sizeof(struct pdb_scratch));
}

void pdb_scratch_free(struct pdb_scratch *scratch)
{
    if (!scratch)
        return;
    vec_free(&scratch->stream);
    pdb_sweep_free(&scratch->sweep);
    table_free(&scratch->files);
    table_free(&scratch->inlinees);
    table_free(&scratch->sites);
    vec_free(&scratch->inlinee_list);
    vec_free(&scratch->parts);
    vec_free(&scratch->open_sites);
    free(scratch);
}

static uint32_t file_string(struct reader *reader, uint32_t file_id)
{
    uint32_t *known = table_slot(&reader->scratch->files, file_id);
    if (!*known) {
        struct cursor in = cursor_at(reader->checksums, file_id);
        const char *name = strings_at(reader->lines->file_names, cursor_u32(&in));
        *known = line_builder_add_string(reader->out, span_of_text(name)) + 1;
    }
    return *known - 1;
}

static uint32_t add_site(struct reader *reader, struct pdb_site site)
{
    vec_push(&reader->scratch->sweep.sites, site);
    return (uint32_t)reader->scratch->sweep.sites.count;
}

static inline void add_event(struct reader *reader, struct pdb_event event)
{
    vec_push(&reader->scratch->sweep.events, event);
}

// Gives 0 when the level has a site there already, because the linker folded two functions.
static uint32_t add_first_site(struct reader *reader, uint64_t address, struct pdb_site site)
{
    uint32_t *known = table_slot(&reader->scratch->sites, address << 1 | site.level);
    return *known ? 0 : (*known = add_site(reader, site));
}

static bool read_line_table(struct reader *reader, struct cursor in)
{
    uint32_t offset = cursor_u32(&in);
    uint64_t start = pdb_address(reader->lines->pdb, cursor_u16(&in), offset);
    cursor_u16(&in); // Whether columns follow each block's lines.
    uint32_t size = cursor_u32(&in);
    uint32_t site = start ? add_first_site(reader, start, (struct pdb_site){}) : 0;
    while (site && cursor_left(&in)) {
        uint32_t file = file_string(reader, cursor_u32(&in)), count = cursor_u32(&in);
        struct cursor block = cursor_at(cursor_take(&in, cursor_u32(&in) - UINT64_C(12)), 0);
        for (; count && cursor_left(&block); count--) {
            uint32_t distance = cursor_u32(&block), line = cursor_u32(&block) & LINE_BITS;
            if (line == LINE_HIDDEN || line == LINE_STEP_INTO)
                line = 0;
            struct pdb_site *table = &reader->scratch->sweep.sites.items[site - 1];
            if (!table->line)
                *table = (struct pdb_site){.file = file, .line = line};
            if (distance < size)
                add_event(reader, (struct pdb_event){start + distance, site, file, line, false});
        }
    }
    if (site)
        add_event(reader, (struct pdb_event){start + size, site, .ends = true});
    return !in.failed;
}

static struct inlinee *inlinee_of(struct pdb_scratch *scratch, uint32_t id)
{
    uint32_t *place = table_slot(&scratch->inlinees, id);
    if (!*place) {
        vec_push(&scratch->inlinee_list, {.file_id = UINT32_MAX});
        *place = (uint32_t)scratch->inlinee_list.count;
    }
    return &scratch->inlinee_list.items[*place - 1];
}

static bool read_inlinees(struct reader *reader, struct cursor in)
{
    bool has_more_files = cursor_u32(&in);
    while (cursor_left(&in)) {
        struct inlinee *inlinee = inlinee_of(reader->scratch, cursor_u32(&in));
        inlinee->file_id = cursor_u32(&in);
        inlinee->line = cursor_u32(&in);
        if (has_more_files)
            cursor_take(&in, cursor_u32(&in) * UINT64_C(4));
    }
    return !in.failed;
}

static bool read_subsections(struct reader *reader, struct span bytes)
{
    bool intact = true;
    // Line tables refer to the files, which may come after them.
    for (size_t pass = 0; pass < 2; pass++) {
        struct cursor in = cursor_at(bytes, 0);
        while (cursor_left(&in)) {
            uint32_t kind = cursor_u32(&in);
            struct span body = cursor_take(&in, cursor_u32(&in));
            cursor_take(&in, min_u64(align_up(in.offset, 4) - in.offset, cursor_left(&in)));
            if (kind == SUBSECTION_FILES)
                reader->checksums = body;
            else if (kind == SUBSECTION_INLINEES && pass)
                intact &= read_inlinees(reader, cursor_at(body, 0));
            else if (kind == SUBSECTION_LINES && pass)
                intact &= read_line_table(reader, cursor_at(body, 0));
        }
        intact &= !in.failed;
    }
    return intact;
}

// One, two or four bytes, big-endian, with the length in the first bits.
static inline uint32_t read_operand(struct cursor *in)
{
    uint32_t value = cursor_u8(in);
    if (value < 0x80)
        return value;
    size_t more = value < 0xc0 ? 1 : 3;
    for (value &= 0x3f; more; more--)
        value = value << 8 | cursor_u8(in);
    return value;
}

static inline uint32_t with_sign(uint32_t operand)
{
    return operand & 1 ? -(operand >> 1) : operand >> 1;
}

static void read_annotations(struct reader *reader, struct cursor in, struct pdb_event event)
{
    uint64_t base = reader->base;
    uint32_t offset = 0;
    for (uint32_t kind; (kind = read_operand(&in)) != ANNOTATION_END;) {
        uint32_t operand = read_operand(&in);
        if (kind == ADD_LINE || kind == ADD_OFFSET_AND_LINE)
            event.line += with_sign(kind == ADD_LINE ? operand : operand >> 4);
        if (kind == ADD_OFFSET || kind == ADD_OFFSET_AND_LINE ||
            kind == SET_LENGTH_AND_ADD_OFFSET) {
            offset += kind == ADD_OFFSET            ? operand
                      : kind == ADD_OFFSET_AND_LINE ? operand & 15
                                                    : read_operand(&in);
            event.address = base + offset;
            add_event(reader, event);
        }
        if (kind == SET_LENGTH || kind == SET_LENGTH_AND_ADD_OFFSET)
            add_event(reader,
                      (struct pdb_event){base + offset + operand, event.site, .ends = true});
        // Only a length that stands alone moves the offset past its range.
        if (kind == SET_LENGTH)
            offset += operand;
        else if (kind == SET_OFFSET)
            offset = operand;
        else if (kind == SET_FILE)
            event.file = file_string(reader, operand);
        else if (kind == SET_PART && operand < reader->scratch->parts.count)
            base = reader->scratch->parts.items[operand];
    }
}

// Gives its site; 0 when it is left out.
static uint32_t read_inlined_call(struct reader *reader, struct pdb_record record, uint32_t parent)
{
    uint32_t level = parent ? reader->scratch->sweep.sites.items[parent - 1].level + 1 : PDB_LEVELS;
    if (level >= PDB_LEVELS)
        return 0;
    cursor_take(&record.body, 8); // The records that enclose and close it.
    uint32_t id = cursor_u32(&record.body);
    if (record.kind == S_INLINESITE2)
        cursor_u32(&record.body); // How often it ran while the build was being trained.
    struct inlinee *inlinee = inlinee_of(reader->scratch, id);
    if (!inlinee->name) {
        const struct pdb_lines *lines = reader->lines;
        struct span name = pdb_function_name(&reader->out->arena, lines->pdb, &lines->types, id);
        inlinee->name = line_builder_add_string(reader->out, name) + 1;
    }
    uint32_t site = add_site(reader, (struct pdb_site){level, parent, .name = inlinee->name - 1});
    read_annotations(reader, record.body,
                     (struct pdb_event){.site = site,
                                        .file = file_string(reader, inlinee->file_id),
                                        .line = inlinee->line});
    return site;
}

// A procedure's moved parts come right after it.
static void list_parts(struct reader *reader, struct span symbols, struct pdb_code code)
{
    reader->scratch->parts.count = 0;
    for (size_t offset = 0; code.end_record > offset;) {
        vec_push(&reader->scratch->parts, code.address);
        offset = code.end_record;
        struct cursor in = cursor_at(symbols, offset);
        pdb_next_record(&in);
        struct pdb_record next = pdb_next_record(&in);
        if (next.kind == S_SEPCODE)
            code = pdb_read_code(reader->lines->pdb, next);
    }
}

// Gives its site; 0 when it is left out.
static uint32_t read_function(struct reader *reader, struct span symbols, struct pdb_record record)
{
    struct pdb_code code = pdb_read_code(reader->lines->pdb, record);
    uint32_t site = 0;
    if (record.kind == S_SEPCODE) {
        site = table_get(&reader->scratch->sites, code.parent_address << 1 | PDB_LEVEL_FUNCTION);
    } else if (code.address) {
        uint32_t table = table_get(&reader->scratch->sites, code.address << 1 | PDB_LEVEL_LINES);
        struct pdb_site function =
            table ? reader->scratch->sweep.sites.items[table - 1] : (struct pdb_site){};
        function.level = PDB_LEVEL_FUNCTION;
        function.name = line_builder_add_string(reader->out, code.name);
        site = add_first_site(reader, code.address, function);
        list_parts(reader, symbols, code);
    }
    if (site) {
        add_event(reader, (struct pdb_event){code.address, site, .ends = false});
        add_event(reader, (struct pdb_event){code.address + code.size, site, .ends = true});
    }
    reader->base = code.address;
    return site;
}

static bool read_symbols(struct reader *reader, struct span symbols)
{
    struct pdb_scratch *scratch = reader->scratch;
    struct cursor in = cursor_at(symbols, PDB_FIRST_SYMBOL);
    uint32_t site = 0;
    scratch->open_sites.count = scratch->parts.count = 0;
    while (cursor_left(&in)) {
        struct pdb_record record = pdb_next_record(&in);
        if (record.kind == S_INLINESITE || record.kind == S_INLINESITE2) {
            vec_push(&scratch->open_sites, site);
            site = read_inlined_call(reader, record, site);
        } else if (record.kind == S_INLINESITE_END && scratch->open_sites.count) {
            site = scratch->open_sites.items[--scratch->open_sites.count];
        } else if (pdb_is_code(record.kind)) {
            scratch->open_sites.count = 0;
            site = read_function(reader, symbols, record);
        }
    }
    return !in.failed;
}

bool pdb_read_module(const struct pdb_lines *lines, size_t index, struct pdb_scratch *scratch,
                     struct line_builder *out, struct error *err)
{
    const struct pdb_module *module = &lines->modules.list.items[index];
    uint64_t lines_offset = (uint64_t)module->symbols_size + module->old_lines_size;
    struct span stream = msf_read(&lines->pdb->msf, module->stream, 0,
                                  lines_offset + module->lines_size, &scratch->stream);
    table_clear(&scratch->files);
    table_clear(&scratch->inlinees);
    table_clear(&scratch->sites);
    scratch->inlinee_list.count = 0;
    struct reader reader = {.lines = lines, .scratch = scratch, .out = out};
    bool intact = read_subsections(&reader, span_slice(stream, lines_offset, module->lines_size));
    if (module->symbols_size)
        intact &= read_symbols(&reader, span_slice(stream, 0, module->symbols_size));
    pdb_sweep_run(&scratch->sweep, out);
    return intact || error_set(err, "the lines of module %zu cannot be read", index);
}
