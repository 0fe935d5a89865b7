#include "binary/elf.h"

#include "base/memory.h"
#include "binary/strings.h"

enum { IDENT_SIZE = 16, INDEX_IN_FIRST_SECTION = 0xffff, NOTE_BUILD_ID = 3 };

struct header_table {
    uint64_t offset, entry_size, count;
};

bool elf_has_magic(struct span bytes)
{
    return span_equal(span_slice(bytes, 0, 4), span_of_text("\177ELF"));
}

static bool table_fits(const struct elf *elf, struct header_table table, size_t least_entry_size)
{
    return table.entry_size >= least_entry_size && table.offset <= elf->bytes.size &&
           table.count <= (elf->bytes.size - table.offset) / table.entry_size;
}

static struct elf_segment read_segment(struct cursor in, size_t word)
{
    struct elf_segment segment = {.type = cursor_u32(&in)};
    if (word == 8)
        segment.flags = cursor_u32(&in);
    segment.file_offset = cursor_uint(&in, word);
    segment.address = cursor_uint(&in, word);
    cursor_take(&in, word); // The physical address.
    segment.file_size = cursor_uint(&in, word);
    segment.memory_size = cursor_uint(&in, word);
    if (word == 4)
        segment.flags = cursor_u32(&in);
    segment.alignment = cursor_uint(&in, word);
    return segment;
}

static struct elf_section read_section(const struct elf *elf, uint64_t offset, struct span names)
{
    struct cursor in = cursor_at(elf->bytes, offset);
    struct elf_section section = {.name = strings_at(names, cursor_u32(&in))};
    section.type = cursor_u32(&in);
    section.flags = cursor_uint(&in, elf->word_size);
    section.address = cursor_uint(&in, elf->word_size);
    section.file_offset = cursor_uint(&in, elf->word_size);
    section.size = cursor_uint(&in, elf->word_size);
    section.link = cursor_u32(&in);
    section.info = cursor_u32(&in);
    section.alignment = cursor_uint(&in, elf->word_size);
    return section;
}

// The loader ignores sections, so a program whose table is damaged still runs, and is no error.
static void read_sections(struct elf *elf, struct header_table table, uint64_t names_index)
{
    if (!table.offset)
        return;
    struct elf_section first = read_section(elf, table.offset, (struct span){});
    if (!table.count)
        table.count = first.size;
    if (names_index == INDEX_IN_FIRST_SECTION)
        names_index = first.link;
    if (!table_fits(elf, table, elf->word_size == 8 ? 64 : 40) || names_index >= table.count) {
        elf->cut_short = true;
        return;
    }
    struct elf_section names_section =
        read_section(elf, table.offset + names_index * table.entry_size, (struct span){});
    struct span names = strings_terminated(elf_section_view(elf, &names_section));
    elf->sections = memory_zeroed(table.count, sizeof *elf->sections);
    elf->section_count = table.count;
    for (size_t i = 0; i < table.count; i++) {
        struct elf_section *section = &elf->sections[i];
        *section = read_section(elf, table.offset + i * table.entry_size, names);
        if (i && section->type != ELF_SECTION_NOBITS)
            elf->cut_short |= elf_section_view(elf, section).size != section->size;
    }
}

bool elf_init(struct elf *elf, struct span bytes, struct error *err)
{
    *elf = (struct elf){.bytes = bytes};
    if (!elf_has_magic(bytes) || bytes.size < IDENT_SIZE)
        return error_set(err, "not an ELF file");
    if (bytes.data[4] != 1 && bytes.data[4] != 2)
        return error_set(err, "an ELF file that is neither 32-bit nor 64-bit");
    if (bytes.data[5] != 1)
        return error_set(err, "a big-endian ELF file, which weft does not read");
    size_t word = elf->word_size = bytes.data[4] == 2 ? 8 : 4;

    struct cursor in = cursor_at(bytes, IDENT_SIZE);
    struct header_table segments, sections;
    elf->type = cursor_u16(&in);
    elf->machine = cursor_u16(&in);
    cursor_u32(&in); // The version.
    elf->entry_address = cursor_uint(&in, word);
    segments.offset = cursor_uint(&in, word);
    sections.offset = cursor_uint(&in, word);
    cursor_take(&in, 6); // Flags, and this header's size.
    segments.entry_size = cursor_u16(&in);
    segments.count = cursor_u16(&in);
    sections.entry_size = cursor_u16(&in);
    sections.count = cursor_u16(&in);
    uint16_t names_index = cursor_u16(&in);
    if (in.failed || (segments.count && !table_fits(elf, segments, word == 8 ? 56 : 32)))
        return error_set(err, "its ELF headers are cut short or damaged");

    elf->segments = memory_zeroed(segments.count + 1, sizeof *elf->segments);
    elf->segment_count = segments.count;
    for (size_t i = 0; i < segments.count; i++)
        elf->segments[i] =
            read_segment(cursor_at(bytes, segments.offset + i * segments.entry_size), word);
    read_sections(elf, sections, names_index);
    return true;
}

void elf_deinit(struct elf *elf)
{
    free(elf->segments);
    free(elf->sections);
    *elf = (struct elf){};
}

const struct elf_section *elf_find_section(const struct elf *elf, const char *name)
{
    for (size_t i = 0; i < elf->section_count; i++)
        if (strcmp(elf->sections[i].name, name) == 0)
            return &elf->sections[i];
    return nullptr;
}

const struct elf_segment *elf_find_segment(const struct elf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->segment_count; i++)
        if (elf->segments[i].type == type)
            return &elf->segments[i];
    return nullptr;
}

struct span elf_section_view(const struct elf *elf, const struct elf_section *section)
{
    if (!section || section->type == ELF_SECTION_NOBITS)
        return (struct span){};
    return span_slice(elf->bytes, section->file_offset, section->size);
}

struct span elf_segment_view(const struct elf *elf, const struct elf_segment *segment)
{
    if (!segment)
        return (struct span){};
    return span_slice(elf->bytes, segment->file_offset, segment->file_size);
}

struct span elf_view_from_address(const struct elf *elf, uint64_t address)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const struct elf_segment *segment = &elf->segments[i];
        uint64_t offset = address - segment->address;
        if (segment->type == ELF_SEGMENT_LOAD && offset < segment->file_size)
            return span_slice(elf_segment_view(elf, segment), offset, segment->file_size - offset);
    }
    return (struct span){};
}

const char *elf_interpreter(const struct elf *elf)
{
    struct span path = elf_segment_view(elf, elf_find_segment(elf, ELF_SEGMENT_INTERPRETER));
    struct cursor in = cursor_at(path, 0);
    const char *text = cursor_text(&in);
    return *text ? text : nullptr;
}

bool elf_next_note(struct cursor *in, uint64_t alignment, struct elf_note *note)
{
    alignment = alignment == 8 ? 8 : 4;
    cursor_take(in, align_up(in->offset, alignment) - in->offset);
    uint32_t owner_size = cursor_u32(in);
    uint32_t body_size = cursor_u32(in);
    note->type = cursor_u32(in);
    note->owner = cursor_take(in, owner_size);
    cursor_take(in, align_up(in->offset, alignment) - in->offset);
    note->body = cursor_take(in, body_size);
    return !in->failed;
}

static struct span build_id_in_notes(struct span notes, uint64_t alignment)
{
    struct cursor in = cursor_at(notes, 0);
    for (struct elf_note note; elf_next_note(&in, alignment, &note);)
        if (note.type == NOTE_BUILD_ID && note.owner.size == 4 &&
            memcmp(note.owner.data, "GNU", 4) == 0)
            return note.body;
    return (struct span){};
}

struct span elf_build_id(const struct elf *elf)
{
    struct span id = {};
    // Sections come first, since the segments of a separate debug file may point anywhere.
    for (size_t i = 0; i < elf->section_count && !id.size; i++)
        if (elf->sections[i].type == ELF_SECTION_NOTE)
            id = build_id_in_notes(elf_section_view(elf, &elf->sections[i]),
                                   elf->sections[i].alignment);
    for (size_t i = 0; i < elf->segment_count && !id.size; i++)
        if (elf->segments[i].type == ELF_SEGMENT_NOTE)
            id = build_id_in_notes(elf_segment_view(elf, &elf->segments[i]),
                                   elf->segments[i].alignment);
    return id;
}

static struct cursor dynamic_entries(const struct elf *elf, size_t first)
{
    struct span entries = elf_segment_view(elf, elf_find_segment(elf, ELF_SEGMENT_DYNAMIC));
    return cursor_at(entries, first * 2 * elf->word_size);
}

static bool next_dynamic(struct cursor *in, size_t word, struct elf_dynamic *entry)
{
    entry->tag = cursor_uint(in, word);
    entry->value = cursor_uint(in, word);
    return entry->tag && !in->failed;
}

bool elf_dynamic_at(const struct elf *elf, size_t index, struct elf_dynamic *entry)
{
    struct cursor in = dynamic_entries(elf, index);
    return next_dynamic(&in, elf->word_size, entry);
}

bool elf_find_dynamic(const struct elf *elf, uint64_t tag, uint64_t *value)
{
    struct cursor in = dynamic_entries(elf, 0);
    for (struct elf_dynamic entry; next_dynamic(&in, elf->word_size, &entry);) {
        if (entry.tag == tag) {
            *value = entry.value;
            return true;
        }
    }
    return false;
}

static struct elf_symbols symbols_of(const struct elf *elf, struct span entries, struct span names)
{
    return (struct elf_symbols){entries, strings_terminated(names),
                                entries.size / (elf->word_size == 8 ? 24 : 16), elf->word_size};
}

static struct elf_symbols symbols_in_section(const struct elf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->section_count; i++) {
        const struct elf_section *section = &elf->sections[i];
        if (section->type == type && section->link < elf->section_count)
            return symbols_of(elf, elf_section_view(elf, section),
                              elf_section_view(elf, &elf->sections[section->link]));
    }
    return (struct elf_symbols){.word_size = elf->word_size};
}

struct elf_symbols elf_symtab(const struct elf *elf)
{
    return symbols_in_section(elf, ELF_SECTION_SYMTAB);
}

static struct span view_from_dynamic(const struct elf *elf, uint64_t tag)
{
    uint64_t address;
    return elf_find_dynamic(elf, tag, &address) ? elf_view_from_address(elf, address)
                                                : (struct span){};
}

// Nothing states the size of the dynamic symbol table, but its hash table implies it.
static uint64_t count_dynamic_symbols(const struct elf *elf)
{
    struct cursor in = cursor_at(view_from_dynamic(elf, ELF_DYNAMIC_HASH), 4);
    if (!in.failed)
        return cursor_u32(&in);
    in = cursor_at(view_from_dynamic(elf, ELF_DYNAMIC_GNU_HASH), 0);
    uint32_t buckets = cursor_u32(&in);
    uint32_t first_hashed = cursor_u32(&in);
    uint64_t filter_words = cursor_u32(&in);
    cursor_take(&in, 4 + filter_words * elf->word_size);
    uint64_t last = 0;
    for (uint32_t i = 0; i < buckets && !in.failed; i++)
        last = max_u64(last, cursor_u32(&in));
    if (last < first_hashed)
        return first_hashed;
    cursor_take(&in, (last - first_hashed) * 4);
    while (!(cursor_u32(&in) & 1) && !in.failed)
        last++;
    return in.failed ? 0 : last + 1;
}

struct elf_symbols elf_dynsym(const struct elf *elf)
{
    if (elf->section_count)
        return symbols_in_section(elf, ELF_SECTION_DYNSYM);
    uint64_t names_size = 0;
    elf_find_dynamic(elf, ELF_DYNAMIC_STRSZ, &names_size);
    uint64_t size = count_dynamic_symbols(elf) * (elf->word_size == 8 ? 24 : 16);
    return symbols_of(elf, span_slice(view_from_dynamic(elf, ELF_DYNAMIC_SYMTAB), 0, size),
                      span_slice(view_from_dynamic(elf, ELF_DYNAMIC_STRTAB), 0, names_size));
}
