#include "binary/code_id.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static constexpr struct code_id blank = {"weftcode"};
enum { MARK_BYTES = 8 };

struct code_id code_id_of(const struct binary *binary)
{
    struct span code = binary_section_view(binary, ".text");
    if (!code.size)
        code = binary->bytes;
    uint64_t hash = XXH3_64bits(code.data, code.size);
    struct code_id id = blank;
    memcpy(id.bytes + MARK_BYTES, &hash, sizeof hash);
    return id;
}

bool is_code_id(struct span id)
{
    return id.size == sizeof blank.bytes && memcmp(id.data, blank.bytes, MARK_BYTES) == 0;
}

bool binary_is_build(const struct binary *binary, struct span id)
{
    if (!is_code_id(id))
        return span_equal(id, binary->id);
    return memcmp(id.data, code_id_of(binary).bytes, id.size) == 0;
}
