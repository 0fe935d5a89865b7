#include "binary/dwarf_lines.h"

#include "binary/dwarf_value.h"

enum {
    OP_EXTENDED,
    OP_COPY,
    OP_ADVANCE_PC,
    OP_ADVANCE_LINE,
    OP_SET_FILE,
    OP_SET_COLUMN,
    OP_NEGATE_STATEMENT,
    OP_CONST_ADD_PC = 8,
    OP_FIXED_ADVANCE_PC,
};
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2 };
enum { CONTENT_PATH = 1, CONTENT_FOLDER = 2 };

struct program {
    struct cursor code;
    struct span operand_counts;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
};

static bool is_separator(uint8_t character)
{
    return character == '/' || character == '\\';
}

static bool is_absolute(struct span path)
{
    return (path.size && is_separator(path.data[0])) ||
           (path.size > 2 && path.data[1] == ':' && is_separator(path.data[2]));
}

// Leaves out all that comes before an absolute part.
static struct span join_path(struct arena *owner, const struct span parts[3])
{
    size_t first = is_absolute(parts[2]) ? 2 : is_absolute(parts[1]);
    uint8_t *path = arena_alloc(owner, parts[0].size + parts[1].size + parts[2].size + 2, 1);
    size_t size = 0;
    for (size_t i = first; i < 3; i++) {
        if (!parts[i].size)
            continue;
        if (size && !is_separator(path[size - 1]))
            path[size++] = '/';
        memcpy(path + size, parts[i].data, parts[i].size);
        size += parts[i].size;
    }
    return (struct span){path, size};
}

uint32_t dwarf_file_string(struct dwarf_files *files, uint64_t number, struct line_builder *out)
{
    if (number >= files->files.count)
        return 0;
    struct dwarf_source_file *file = &files->files.items[number];
    if (!file->string && file->name.size) {
        struct span parts[3] = {span_of_text(files->unit->folder), {}, file->name};
        // Folder 0 is the unit's own.
        if (file->folder < files->folders.count && files->folders.items[file->folder].size)
            parts[file->folder != 0] = files->folders.items[file->folder];
        file->string = line_builder_add_string(out, join_path(&out->arena, parts));
    }
    return file->string;
}

void dwarf_files_free(struct dwarf_files *files)
{
    vec_free(&files->folders);
    vec_free(&files->files);
}

// Before version 5, both tables are numbered from 1.
static void read_old_tables(struct cursor *in, struct dwarf_files *files)
{
    vec_push(&files->folders, {});
    vec_push(&files->files, {.folder = 0});
    for (const char *name; *(name = cursor_text(in));)
        vec_push(&files->folders, span_of_text(name));
    for (const char *name; *(name = cursor_text(in));) {
        vec_push(&files->files, {.name = span_of_text(name), .folder = cursor_uleb(in)});
        cursor_uleb(in); // Its time and size.
        cursor_uleb(in);
    }
}

static void read_table(struct cursor *in, const struct dwarf_unit *unit, struct dwarf_files *files)
{
    uint64_t contents[UINT8_MAX], forms[UINT8_MAX];
    size_t columns = cursor_u8(in);
    for (size_t i = 0; i < columns; i++) {
        contents[i] = cursor_uleb(in);
        forms[i] = cursor_uleb(in);
    }
    uint64_t count = cursor_uleb(in);
    if (count > cursor_left(in))
        cursor_fail(in);
    for (; count && !in->failed; count--) {
        struct dwarf_source_file file = {};
        for (size_t i = 0; i < columns; i++) {
            struct dwarf_value value = dwarf_read_value(in, unit, forms[i]);
            if (contents[i] == CONTENT_PATH)
                file.name = dwarf_string(unit, value, in->bytes);
            else if (contents[i] == CONTENT_FOLDER)
                file.folder = value.number;
        }
        vec_push(&files->files, file);
    }
}

static bool read_header(const struct dwarf_unit *unit, struct dwarf_files *files,
                        struct program *program)
{
    struct cursor in = cursor_at(unit->dwarf->sections[DWARF_LINE], unit->line_offset);
    struct dwarf_unit sizes = *unit; // The table has a width of its own.
    uint64_t length;
    sizes.offset_size = dwarf_read_length(&in, &length);
    in = cursor_at(cursor_take(&in, length), 0);
    unsigned version = cursor_u16(&in);
    cursor_take(&in, version >= 5 ? 2 : 0); // The sizes of addresses and segments.
    uint64_t header_size = cursor_uint(&in, sizes.offset_size);
    program->code = cursor_at(in.bytes, in.offset + header_size);
    program->instruction_size = cursor_u8(&in);
    cursor_take(&in, version >= 4 ? 2 : 1); // Operations per instruction, and the default is_stmt.
    program->line_base = (int8_t)cursor_u8(&in);
    program->line_range = cursor_u8(&in);
    program->opcode_base = cursor_u8(&in);
    program->operand_counts = cursor_take(&in, program->opcode_base - UINT64_C(1));
    if (version < 5) {
        read_old_tables(&in, files);
    } else {
        read_table(&in, &sizes, files);
        vec_each (folder, &files->files)
            vec_push(&files->folders, folder->name);
        files->files.count = 0;
        read_table(&in, &sizes, files);
    }
    return !in.failed && !program->code.failed && version >= 2 && version <= 5 &&
           program->line_range;
}

static void end_sequence(const struct dwarf *dwarf, struct line_builder *out, uint64_t end)
{
    if (out->rows.count > out->open_sequence &&
        dwarf_is_code(dwarf, out->rows.items[out->open_sequence].address))
        line_builder_end_sequence(out, end);
    else
        line_builder_drop_sequence(out);
}

struct advance {
    uint16_t address;
    int16_t line;
};

// Dividing for each opcode would cost more than all the rest.
static void tabulate_special_opcodes(const struct program *program, struct advance advances[256])
{
    struct advance next = {0, program->line_base};
    for (unsigned opcode = program->opcode_base; opcode < 256; opcode++) {
        advances[opcode] = next;
        if (++next.line == program->line_base + program->line_range)
            next = (struct advance){next.address + program->instruction_size, program->line_base};
    }
}

static bool run_program(const struct program *program, struct dwarf_files *files,
                        struct line_builder *out)
{
    struct advance advances[256] = {};
    tabulate_special_opcodes(program, advances);
    const struct line_row first = {.file = dwarf_file_string(files, 1, out), .line = 1};
    struct line_row row = first;
    struct cursor in = program->code;
    unsigned opcode_base = program->opcode_base;
    while (cursor_left(&in)) {
        unsigned opcode = cursor_u8(&in);
        if (opcode >= opcode_base || opcode == OP_COPY) {
            row.address += advances[opcode].address;
            row.line += (uint32_t)advances[opcode].line;
            vec_push(&out->rows, row);
        } else if (opcode == OP_SET_COLUMN) {
            dwarf_uleb(&in);
        } else if (opcode == OP_NEGATE_STATEMENT) {
            continue;
        } else if (opcode == OP_ADVANCE_LINE) {
            row.line += (uint32_t)cursor_sleb(&in);
        } else if (opcode == OP_SET_FILE) {
            row.file = dwarf_file_string(files, dwarf_uleb(&in), out);
        } else if (opcode == OP_EXTENDED) {
            struct cursor operation = cursor_at(cursor_take(&in, dwarf_uleb(&in)), 0);
            uint8_t kind = cursor_u8(&operation);
            if (kind == EXTENDED_SET_ADDRESS)
                row.address = cursor_uint(&operation, cursor_left(&operation));
            if (kind == EXTENDED_END_SEQUENCE) {
                end_sequence(files->unit->dwarf, out, row.address);
                row = first;
            }
        } else if (opcode == OP_ADVANCE_PC) {
            row.address += dwarf_uleb(&in) * program->instruction_size;
        } else if (opcode == OP_CONST_ADD_PC) {
            row.address += advances[255].address;
        } else if (opcode == OP_FIXED_ADVANCE_PC) {
            row.address += cursor_u16(&in);
        } else {
            for (size_t i = 0; i < program->operand_counts.data[opcode - 1]; i++)
                cursor_uleb(&in);
        }
    }
    bool is_whole = !in.failed && out->rows.count == out->open_sequence;
    line_builder_drop_sequence(out);
    return is_whole;
}

bool dwarf_read_lines(const struct dwarf_unit *unit, struct dwarf_files *files,
                      struct line_builder *out)
{
    files->unit = unit;
    files->folders.count = files->files.count = 0;
    struct program program;
    return !unit->has_lines ||
           (read_header(unit, files, &program) && run_program(&program, files, out));
}
