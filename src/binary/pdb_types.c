#include "binary/pdb_types.h"

#include "binary/pdb_symbols.h"

enum {
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
    LF_NUMERIC = 0x8000,
};

static void index_stream(struct pdb_type_stream *out, const struct pdb *pdb, uint32_t index)
{
    struct buffer scratch = {};
    out->stream = msf_stream(&pdb->msf, index);
    struct cursor header = cursor_at(msf_read(&pdb->msf, out->stream, 0, 12, &scratch), 4);
    uint64_t offset = cursor_u32(&header);
    out->first_index = cursor_u32(&header);
    while (offset < out->stream.size) {
        struct cursor in = cursor_at(msf_read(&pdb->msf, out->stream, offset, 2, &scratch), 0);
        vec_push(&out->offsets, (uint32_t)offset);
        offset += cursor_u16(&in) + 2U;
    }
    vec_free(&scratch);
}

void pdb_types_init(struct pdb_types *types, const struct pdb *pdb)
{
    *types = (struct pdb_types){};
    index_stream(&types->ids, pdb, PDB_ID_STREAM);
    index_stream(&types->types, pdb, PDB_TYPE_STREAM);
}

void pdb_types_deinit(struct pdb_types *types)
{
    vec_free(&types->ids.offsets);
    vec_free(&types->types.offsets);
}

static struct pdb_record record_of(const struct pdb *pdb, const struct pdb_type_stream *stream,
                                   uint32_t index, struct buffer *scratch)
{
    index -= stream->first_index;
    if (index >= stream->offsets.count)
        return (struct pdb_record){};
    return pdb_record_at(pdb, stream->stream, stream->offsets.items[index], scratch);
}

static void skip_number(struct cursor *in)
{
    static const uint8_t sizes[] = {1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8};
    uint16_t kind = cursor_u16(in);
    if (kind >= LF_NUMERIC && kind < LF_NUMERIC + COUNT_OF(sizes))
        cursor_take(in, sizes[kind - LF_NUMERIC]);
}

static const char *scope_name(struct pdb_record record)
{
    static const struct {
        uint16_t kind;
        uint8_t fixed_bytes, numbers; // What comes before the name.
    } layouts[] = {{LF_STRING_ID, 4, 0},   {LF_CLASS, 16, 1}, {LF_STRUCTURE, 16, 1},
                   {LF_INTERFACE, 16, 1},  {LF_UNION, 8, 1},  {LF_CLASS2, 16, 2},
                   {LF_STRUCTURE2, 16, 2}, {LF_ENUM, 12, 0}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i].kind != record.kind)
            continue;
        cursor_take(&record.body, layouts[i].fixed_bytes);
        for (size_t number = 0; number < layouts[i].numbers; number++)
            skip_number(&record.body);
        return cursor_text(&record.body);
    }
    return "";
}

struct span pdb_function_name(struct arena *owner, const struct pdb *pdb,
                              const struct pdb_types *types, uint32_t id)
{
    struct buffer scratch = {}, scope_scratch = {};
    struct pdb_record record = record_of(pdb, &types->ids, id, &scratch);
    const char *whole = "";
    if (record.kind == LF_FUNC_ID || record.kind == LF_MFUNC_ID) {
        const struct pdb_type_stream *stream =
            record.kind == LF_FUNC_ID ? &types->ids : &types->types;
        const char *scope =
            scope_name(record_of(pdb, stream, cursor_u32(&record.body), &scope_scratch));
        cursor_u32(&record.body); // Its type.
        const char *name = cursor_text(&record.body);
        whole = *scope ? arena_printf(owner, "%s::%s", scope, name)
                       : arena_text(owner, span_of_text(name));
    }
    vec_free(&scratch);
    vec_free(&scope_scratch);
    return span_of_text(whole);
}
