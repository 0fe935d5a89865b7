#include "binary/call_frames.h"

// How a pointer is stored: DW_EH_PE_*.
enum {
    POINTER_WORD = 0x00,
    POINTER_ULEB = 0x01, // Then 2, 4 and 8 bytes.
    POINTER_SIGNED = 0x08,
    POINTER_SIZE_BITS = 0x07,
    POINTER_FORMAT_BITS = 0x0f,
    POINTER_FROM_HERE = 0x10,
    POINTER_ORIGIN_BITS = 0x70,
    POINTER_OMITTED = 0xff,
};

// DW_CFA_*
enum {
    CFA_NOP = 0x00,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_DEFINE_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SIGNED = 0x11,
    CFA_OFFSET = 0x80,
    CFA_PRIMARY_BITS = 0xc0,
};

// Bytes of the file that know their linked address.
struct reader {
    struct cursor in;
    uint64_t address;
    size_t word_size;
};

// Where the caller's stack pointer is.
struct frame_base {
    uint64_t reg, offset;
};

// A common information entry.
struct common {
    uint64_t offset;
    struct frame_base base;
    uint8_t address_encoding, table_encoding;
    bool is_valid, has_augmentation, is_signal_frame;
};

static uint64_t read_pointer(struct reader *reader, uint8_t encoding)
{
    if (encoding == POINTER_OMITTED)
        return 0;
    uint64_t here = reader->address + reader->in.offset, value;
    unsigned form = encoding & POINTER_SIZE_BITS;
    if (form == POINTER_ULEB) {
        value = cursor_leb(&reader->in, encoding & POINTER_SIGNED);
    } else {
        size_t size = form == POINTER_WORD ? reader->word_size : (size_t)1 << (form - 1);
        value = cursor_uint(&reader->in, size);
        if (encoding & POINTER_SIGNED && size && size < 8 && value >> (8 * size - 1))
            value |= UINT64_MAX << 8 * size;
    }
    return value && (encoding & POINTER_ORIGIN_BITS) == POINTER_FROM_HERE ? here + value : value;
}

// Runs the instructions that hold at the first address.
static void read_first_row(struct cursor *in, struct frame_base *base)
{
    while (cursor_left(in)) {
        uint8_t op = cursor_u8(in);
        switch ((op & CFA_PRIMARY_BITS) == CFA_OFFSET ? CFA_OFFSET : op) {
        case CFA_NOP:
            break;
        case CFA_DEFINE:
            base->reg = cursor_uleb(in);
            base->offset = cursor_uleb(in);
            break;
        case CFA_DEFINE_REGISTER:
            base->reg = cursor_uleb(in);
            break;
        case CFA_DEFINE_OFFSET:
            base->offset = cursor_uleb(in);
            break;
        case CFA_DEFINE_EXPRESSION:
            base->offset = 0;
            return;
        case CFA_EXPRESSION:
            cursor_uleb(in);
            cursor_take(in, cursor_uleb(in));
            break;
        case CFA_OFFSET_EXTENDED:
        case CFA_OFFSET_EXTENDED_SIGNED:
        case CFA_REGISTER:
            cursor_uleb(in);
            cursor_uleb(in);
            break;
        case CFA_OFFSET:
        case CFA_UNDEFINED:
        case CFA_SAME_VALUE:
            cursor_uleb(in);
            break;
        default:
            return;
        }
    }
}

// Moves past one entry, and gives a reader that is limited to it. `id_size` is 4 or 8.
static struct reader take_entry(struct reader *section, size_t *id_size)
{
    uint64_t length = cursor_u32(&section->in);
    *id_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_u64(&section->in);
    uint64_t address = section->address + section->in.offset;
    return (struct reader){cursor_at(cursor_take(&section->in, length), 0), address,
                           section->word_size};
}

static void read_augmentation(struct reader *entry, const char *letters, struct common *common)
{
    uint64_t size = cursor_uleb(&entry->in);
    struct reader data = *entry;
    cursor_take(&entry->in, size);
    common->has_augmentation = true;
    for (; *letters && !data.in.failed; letters++) {
        if (*letters == 'R')
            common->address_encoding = cursor_u8(&data.in);
        else if (*letters == 'L')
            common->table_encoding = cursor_u8(&data.in);
        else if (*letters == 'P')
            read_pointer(&data, cursor_u8(&data.in));
        else if (*letters == 'S')
            common->is_signal_frame = true;
    }
}

static struct common read_common(struct reader section, uint64_t offset)
{
    enum { MAX_BYTES = 256 }; // Many descriptions may each have it read again.
    struct common common = {.offset = offset, .table_encoding = POINTER_OMITTED};
    size_t id_size;
    section.in = cursor_at(section.in.bytes, offset);
    struct reader entry = take_entry(&section, &id_size);
    entry.in.bytes.size = min_u64(entry.in.bytes.size, MAX_BYTES);
    cursor_take(&entry.in, id_size);
    uint8_t version = cursor_u8(&entry.in);
    const char *augmentation = cursor_text(&entry.in);
    if (version >= 4)
        cursor_u16(&entry.in); // The sizes of an address and of a segment selector.
    cursor_uleb(&entry.in);    // The factors for code and for data, and the return column.
    cursor_sleb(&entry.in);
    cursor_uleb(&entry.in);
    if (*augmentation == 'z')
        read_augmentation(&entry, augmentation + 1, &common);
    common.is_valid = !entry.in.failed && (!*augmentation || common.has_augmentation);
    read_first_row(&entry.in, &common.base);
    return common;
}

static bool read_description(struct reader *entry, const struct common *common,
                             struct call_frame *frame)
{
    *frame = (struct call_frame){.is_signal_frame = common->is_signal_frame};
    frame->address = read_pointer(entry, common->address_encoding);
    frame->size = read_pointer(entry, common->address_encoding & POINTER_FORMAT_BITS);
    if (common->has_augmentation) {
        uint64_t size = cursor_uleb(&entry->in);
        struct reader data = *entry;
        frame->exception_table = size ? read_pointer(&data, common->table_encoding) : 0;
        cursor_take(&entry->in, size);
    }
    if (entry->in.failed || !common->is_valid)
        return false;
    struct frame_base base = common->base;
    read_first_row(&entry->in, &base);
    uint64_t stack_pointer = entry->word_size == 8 ? 7 : 4;
    frame->starts_inside_frame = base.reg != stack_pointer || base.offset != entry->word_size;
    return true;
}

static void visit_section(struct reader section, bool is_debug, call_frame_visitor *visit,
                          void *context)
{
    struct common common = {.offset = UINT64_MAX};
    while (cursor_left(&section.in)) {
        size_t id_size;
        struct reader entry = take_entry(&section, &id_size);
        if (!entry.in.bytes.size && !is_debug)
            return;
        uint64_t id = cursor_uint(&entry.in, id_size);
        if (id == (!is_debug ? 0 : id_size == 8 ? UINT64_MAX : UINT32_MAX))
            continue;
        uint64_t offset = is_debug ? id : entry.address - section.address - id;
        if (offset != common.offset)
            common = read_common(section, offset);
        struct call_frame frame;
        if (read_description(&entry, &common, &frame))
            visit(context, &frame);
    }
}

static struct reader reader_at(const struct elf *elf, uint64_t address)
{
    return (struct reader){cursor_at(elf_view_from_address(elf, address), 0), address,
                           elf->word_size};
}

static struct reader find_eh_frame(const struct elf *elf)
{
    const struct elf_section *section = elf_find_section(elf, ".eh_frame");
    const struct elf_segment *segment = elf_find_segment(elf, ELF_SEGMENT_EH_FRAME);
    if (section || !segment)
        return (struct reader){cursor_at(elf_section_view(elf, section), 0),
                               section ? section->address : 0, elf->word_size};
    struct reader header = reader_at(elf, segment->address);
    uint8_t encoding = (uint8_t)(cursor_u32(&header.in) >> 8);
    return reader_at(elf, read_pointer(&header, encoding));
}

void elf_visit_call_frames(const struct elf *elf, call_frame_visitor *visit, void *context)
{
    visit_section(find_eh_frame(elf), false, visit, context);
    const struct elf_section *debug = elf_find_section(elf, ".debug_frame");
    if (debug && !(debug->flags & ELF_SECTION_COMPRESSED))
        visit_section(
            (struct reader){cursor_at(elf_section_view(elf, debug), 0), 0, elf->word_size}, true,
            visit, context);
}

void elf_visit_landing_pads(const struct elf *elf, const struct call_frame *frame,
                            address_visitor *visit, void *context)
{
    if (!frame->exception_table)
        return;
    struct reader table = reader_at(elf, frame->exception_table);
    uint64_t pads_start = read_pointer(&table, cursor_u8(&table.in));
    if (cursor_u8(&table.in) != POINTER_OMITTED)
        cursor_uleb(&table.in); // Where the types are.
    uint8_t encoding = cursor_u8(&table.in);
    uint64_t size = cursor_uleb(&table.in);
    table.in = cursor_at(cursor_take(&table.in, size), 0);
    for (uint64_t covered = 0; cursor_left(&table.in);) {
        uint64_t start = read_pointer(&table, encoding), length = read_pointer(&table, encoding);
        uint64_t pad = read_pointer(&table, encoding);
        cursor_uleb(&table.in); // The action.
        // The parts of a split function share one table, whose size is that of all of them.
        if (table.in.failed || start < covered || start > frame->size ||
            length > frame->size - start)
            return;
        covered = start + length;
        if (pad)
            visit(context, (pads_start ? pads_start : frame->address) + pad);
    }
}
