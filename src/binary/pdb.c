#include "binary/pdb.h"

#include "binary/strings.h"

enum { INFO_HEADER_SIZE = 28, DBI_HEADER_SIZE = 64, GUID_SIZE = 16, OMAP_ENTRY_SIZE = 8 };

// Places in the DBI stream's list of optional streams.
enum { OPTIONAL_OMAP_TO_SOURCE = 3, OPTIONAL_SECTIONS = 5, OPTIONAL_ORIGINAL_SECTIONS = 10 };

#define CONTRIBUTIONS_WITH_COFF_INDEX (UINT32_C(0xeffe0000) + 20140516)

static uint64_t optional_stream(struct span list, size_t place)
{
    struct cursor in = cursor_at(list, place * 2);
    uint16_t index = cursor_u16(&in);
    return in.failed || index == UINT16_MAX ? UINT64_MAX : index;
}

static void read_sections(struct pdb *pdb, struct span list)
{
    struct buffer scratch = {};
    pdb->omap =
        msf_read_whole(&pdb->msf, optional_stream(list, OPTIONAL_OMAP_TO_SOURCE), &pdb->omap_copy);
    uint64_t stream =
        optional_stream(list, pdb->omap.size ? OPTIONAL_ORIGINAL_SECTIONS : OPTIONAL_SECTIONS);
    struct cursor in = cursor_at(msf_read_whole(&pdb->msf, stream, &scratch), 0);
    while (cursor_left(&in) >= PE_SECTION_HEADER_SIZE) {
        struct pe_section section = pe_read_section(&in);
        section.name = (struct span){};
        vec_push(&pdb->sections, section);
    }
    vec_free(&scratch);
}

static bool read_dbi_header(struct pdb *pdb, struct buffer *scratch)
{
    struct msf_stream stream = msf_stream(&pdb->msf, PDB_DBI_STREAM);
    struct cursor in = cursor_at(msf_read(&pdb->msf, stream, 0, DBI_HEADER_SIZE, scratch), 8);
    // Tools that edit a PDB raise the age in the info stream. This one still matches the program.
    uint32_t age = cursor_u32(&in);
    if (age)
        memcpy(pdb->id + GUID_SIZE, &age, sizeof age);
    cursor_u32(&in);
    pdb->publics_stream = (uint16_t)cursor_u32(&in);
    pdb->records_stream = (uint16_t)cursor_u32(&in);
    pdb->module_list_size = cursor_u32(&in);
    pdb->contributions_size = cursor_u32(&in);
    uint64_t offset = (uint64_t)DBI_HEADER_SIZE + pdb->module_list_size + pdb->contributions_size;
    for (size_t i = 0; i < 3; i++)
        offset += cursor_u32(&in); // The section map, the source files and the type servers.
    cursor_u32(&in);
    uint32_t optional_size = cursor_u32(&in);
    offset += cursor_u32(&in); // Edit and continue.
    cursor_u16(&in);
    pdb->machine = cursor_u16(&in);
    read_sections(pdb, msf_read(&pdb->msf, stream, offset, optional_size, scratch));
    return !in.failed && pdb->sections.count;
}

bool pdb_init(struct pdb *pdb, struct span bytes, struct error *err)
{
    *pdb = (struct pdb){};
    if (!msf_init(&pdb->msf, bytes, err))
        return false;
    struct buffer scratch = {};
    struct span info =
        msf_read(&pdb->msf, msf_stream(&pdb->msf, PDB_INFO_STREAM), 0, INFO_HEADER_SIZE, &scratch);
    if (info.size) {
        memcpy(pdb->id, info.data + 12, GUID_SIZE);
        memcpy(pdb->id + GUID_SIZE, info.data + 8, sizeof(uint32_t));
    }
    bool is_read = info.size && read_dbi_header(pdb, &scratch);
    vec_free(&scratch);
    if (is_read)
        return true;
    pdb_deinit(pdb);
    return error_set(err, "the PDB is damaged, or holds only types");
}

void pdb_deinit(struct pdb *pdb)
{
    msf_deinit(&pdb->msf);
    vec_free(&pdb->sections);
    vec_free(&pdb->omap_copy);
}

uint64_t pdb_symbol_address(const struct pdb *pdb, uint64_t image_address)
{
    uint64_t address = pdb->omap.size ? 0 : image_address;
    for (size_t low = 0, high = pdb->omap.size / OMAP_ENTRY_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        struct cursor in = cursor_at(pdb->omap, middle * OMAP_ENTRY_SIZE);
        uint32_t from = cursor_u32(&in), to = cursor_u32(&in);
        if (image_address < from) {
            high = middle;
        } else {
            low = middle + 1;
            address = to ? to + (image_address - from) : 0;
        }
    }
    return address;
}

struct msf_stream pdb_named_stream(const struct pdb *pdb, const char *name)
{
    struct buffer scratch = {};
    struct cursor in =
        cursor_at(msf_read_whole(&pdb->msf, PDB_INFO_STREAM, &scratch), INFO_HEADER_SIZE);
    struct span names = strings_terminated(cursor_take(&in, cursor_u32(&in)));
    uint32_t count = (uint32_t)cursor_u64(&in); // Then the hash table's capacity.
    for (size_t i = 0; i < 2; i++)
        cursor_take(&in, cursor_u32(&in) * UINT64_C(4)); // Which slots are used, and deleted.
    struct msf_stream found = {};
    for (; count && !in.failed; count--) {
        uint32_t name_offset = cursor_u32(&in), index = cursor_u32(&in);
        if (strcmp(strings_at(names, name_offset), name) == 0)
            found = msf_stream(&pdb->msf, index);
    }
    vec_free(&scratch);
    return found;
}

static bool read_module_list(struct pdb_modules *modules, const struct pdb *pdb, struct cursor in)
{
    uint64_t total_size = 0;
    while (cursor_left(&in)) {
        cursor_take(&in, 34); // Its first contribution, and flags.
        uint16_t stream = cursor_u16(&in);
        struct pdb_module module = {};
        if (stream != UINT16_MAX)
            module.stream = msf_stream(&pdb->msf, stream);
        module.symbols_size = cursor_u32(&in);
        module.old_lines_size = cursor_u32(&in);
        module.lines_size = cursor_u32(&in);
        cursor_take(&in, 16);
        cursor_text(&in); // Its name, and its library's.
        cursor_text(&in);
        cursor_take(&in, align_up(in.offset, 4) - in.offset);
        total_size += module.stream.size;
        if (in.failed || total_size > pdb->msf.bytes.size)
            return false;
        vec_push(&modules->list, module);
    }
    return true;
}

static bool read_contributions(struct pdb_modules *modules, const struct pdb *pdb, struct cursor in)
{
    struct line_ranges ranges = {};
    size_t entry_size = cursor_u32(&in) == CONTRIBUTIONS_WITH_COFF_INDEX ? 32 : 28;
    while (cursor_left(&in)) {
        struct cursor entry = cursor_at(cursor_take(&in, entry_size), 0);
        const struct pe_section *section = pdb_section(pdb, (uint16_t)cursor_u32(&entry));
        uint64_t offset = cursor_u32(&entry), size = cursor_u32(&entry);
        cursor_u32(&entry);
        uint16_t module = cursor_u16(&entry);
        if (section && section->is_code && module < modules->list.count)
            vec_push(&ranges, {section->rva + offset, section->rva + offset + size, module + 1U});
    }
    line_ranges_flatten(&ranges, &modules->code);
    vec_free(&ranges);
    return !in.failed;
}

bool pdb_modules_init(struct pdb_modules *modules, const struct pdb *pdb, struct error *err)
{
    *modules = (struct pdb_modules){};
    struct buffer scratch = {};
    struct span both =
        msf_read(&pdb->msf, msf_stream(&pdb->msf, PDB_DBI_STREAM), DBI_HEADER_SIZE,
                 (uint64_t)pdb->module_list_size + pdb->contributions_size, &scratch);
    bool intact =
        read_module_list(modules, pdb, cursor_at(span_slice(both, 0, pdb->module_list_size), 0)) &&
        read_contributions(modules, pdb, cursor_at(both, pdb->module_list_size));
    vec_free(&scratch);
    return intact || error_set(err, "its list of modules cannot be read");
}

void pdb_modules_deinit(struct pdb_modules *modules)
{
    vec_free(&modules->list);
    vec_free(&modules->code);
}
