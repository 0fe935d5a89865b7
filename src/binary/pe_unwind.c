#include "binary/pe_unwind.h"

enum { FLAG_HANDLERS = 3 << 3, FLAG_CHAINED = 4 << 3 };

static struct span function_table(const struct pe *pe)
{
    return pe->machine == PE_MACHINE_X86_64 ? pe_directory_view(pe, PE_EXCEPTIONS)
                                            : (struct span){};
}

size_t pe_function_count(const struct pe *pe)
{
    return function_table(pe).size / PE_FUNCTION_SIZE;
}

static struct pe_function read_function(struct cursor in)
{
    struct pe_function function = {.start = cursor_u32(&in)};
    function.end = cursor_u32(&in);
    function.unwind = cursor_u32(&in);
    return function;
}

struct pe_function pe_function_at(const struct pe *pe, size_t index)
{
    return read_function(cursor_at(function_table(pe), index * PE_FUNCTION_SIZE));
}

struct pe_function pe_find_function(const struct pe *pe, uint32_t rva)
{
    struct span table = function_table(pe);
    for (size_t low = 0, high = table.size / PE_FUNCTION_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        struct pe_function function = read_function(cursor_at(table, middle * PE_FUNCTION_SIZE));
        if (rva < function.start)
            high = middle;
        else if (rva >= function.end)
            low = middle + 1;
        else
            return function;
    }
    return (struct pe_function){};
}

struct pe_unwind pe_read_unwind(const struct pe *pe, struct pe_function function)
{
    struct cursor in = cursor_at(pe_view_from_rva(pe, function.unwind & ~1U), 0);
    // An odd address is that of another entry, whose data it shares.
    if (function.unwind & 1)
        return (struct pe_unwind){.chained = read_function(in)};
    uint8_t flags = cursor_u8(&in);
    struct pe_unwind unwind = {.prologue_size = cursor_u8(&in)};
    size_t count = cursor_u8(&in);
    unwind.frame = cursor_u8(&in);
    unwind.codes = cursor_take(&in, count * PE_UNWIND_CODE_SIZE);
    cursor_take(&in, count % 2 * PE_UNWIND_CODE_SIZE);
    if (flags & FLAG_CHAINED)
        unwind.chained = read_function(in);
    else
        unwind.has_handler = flags & FLAG_HANDLERS;
    if (unwind.has_handler)
        unwind.handler = cursor_u32(&in);
    return unwind;
}

struct pe_function pe_primary_function(const struct pe *pe, struct pe_function function)
{
    for (int depth = 0; depth < PE_MAX_CHAIN; depth++) {
        struct pe_function next = pe_read_unwind(pe, function).chained;
        if (!next.start)
            break;
        function = next;
    }
    return function;
}

struct span pe_next_unwind_code(struct cursor *codes)
{
    enum { ALLOCATE_LARGE = 1 };
    static const uint8_t operand_slots[16] = {[1] = 1, [4] = 1, [5] = 2, [7] = 2, [8] = 1, [9] = 2};
    struct cursor head = *codes;
    unsigned operation = cursor_u16(&head) >> 8;
    size_t slots = 1 + operand_slots[operation & 15];
    if ((operation & 15) == ALLOCATE_LARGE && operation >> 4)
        slots++;
    return cursor_take(codes, slots * PE_UNWIND_CODE_SIZE);
}
