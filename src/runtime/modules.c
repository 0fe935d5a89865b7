#include "runtime/modules.h"

#include "runtime/heap.h"
#include "runtime/recorder.h"
#include "runtime/system.h"

enum { MAX_AREAS = 8192 };

// The loader's own lock keeps writers apart. An area is in use while its size is not zero.
static struct live_area areas[MAX_AREAS];
static uint32_t area_count;

static void add_area(struct live_area area)
{
    uint32_t place = 0;
    while (place < area_count && areas[place].size)
        place++;
    if (place == MAX_AREAS)
        return;
    uint64_t size = area.size;
    area.size = 0;
    areas[place] = area;
    live_store(&areas[place].size, size);
    if (place == area_count)
        live_store(&area_count, place + 1);
    process.modules_version++;
}

bool modules_patch(struct thread *thread, enum live_request_kind kind)
{
    struct live_request *request = &thread->live->request;
    for (; recorder_ask(thread, kind); kind = LIVE_REQUEST_CONTINUE) {
        thread->live->image = process.image = request->image;
        if (request->answer == LIVE_ANSWER_ADD_AREA) {
            system_adopt_area(request);
            add_area(request->area);
        } else if (request->answer != LIVE_ANSWER_MAP_AREA) {
            return true;
        } else if (!system_map_area(request->area.start, request->area.size)) {
            request->area.start = 0;
        }
    }
    return false;
}

void modules_forget(struct thread *thread, uint64_t start, uint64_t end)
{
    for (struct live_area *area = areas; area < areas + live_load(&area_count); area++) {
        if (!area->size || area->module_start < start || area->module_end > end)
            continue;
        struct live_area gone = *area;
        live_store(&area->size, 0);
        system_unmap_area(&gone);
        process.modules_version++;
        thread->live->request.address = gone.module_start;
        modules_patch(thread, LIVE_REQUEST_CODE_GONE);
    }
}

const struct live_area *modules_area_at(uint64_t pc)
{
    for (const struct live_area *area = areas; area < areas + live_load(&area_count); area++)
        if (pc - area->start < live_load(&area->size))
            return area;
    return nullptr;
}

bool modules_include(uint64_t address)
{
    for (const struct live_area *area = areas; area < areas + live_load(&area_count); area++)
        if (area->size && address >= area->module_start && address < area->module_end)
            return true;
    return false;
}

static int32_t read_i32(uint64_t address)
{
    int32_t value;
    __builtin_memcpy(&value, (const void *)address, sizeof value);
    return value;
}

// Follows the jumps of patches and PLT stubs. The program is about to run these bytes, so they
// can be read.
static enum target_kind follow(uintptr_t address)
{
    enum { ENDBR64 = (int32_t)0xfa1e0ff3, HOT_PATCH_NO_OP = 0x24a48d48, MAX_JUMPS = 8 };
    for (unsigned jumps = 0; jumps < MAX_JUMPS; jumps++) {
        if (modules_area_at(address))
            return read_i32(address - 4) == LIVE_ENTRY_SIGNATURE ? TARGET_INSTRUMENTED
                                                                 : TARGET_FOREIGN;
        if (!modules_include(address))
            break;
        const uint8_t *code = (const uint8_t *)address;
        if (code[0] == 0xf3 && read_i32(address) == ENDBR64)
            address += 4;
        else if (code[0] == 0x48 && read_i32(address) == HOT_PATCH_NO_OP)
            address += 8;
        else if (code[0] == 0xf2 ||
                 (!IS_32_BIT && code[0] == 0x48 && code[1] == 0xff)) // bnd, or rex.w
            address += 1;
        else if (code[0] == 0xe9)
            address += 5 + (uint64_t)(int64_t)read_i32(address + 1);
        else if (code[0] == 0xeb)
            address += 2 + (uint64_t)(int64_t)(int8_t)code[1];
        else if (code[0] == 0xff && code[1] == 0x25)
            address = *(const uintptr_t *)((IS_32_BIT ? 0 : address + 6) +
                                           (uintptr_t)(intptr_t)read_i32(address + 2));
        else
            return !IS_32_BIT && code[0] == 0x68 ? TARGET_UNRESOLVED
                                                 : TARGET_FOREIGN; // A lazy stub pushes.
    }
    return TARGET_FOREIGN;
}

enum target_kind modules_classify_target(struct thread *thread, uint64_t target)
{
    if (unlikely(thread->modules_version != process.modules_version)) {
        thread->modules_version = process.modules_version;
        memset(thread->hooks.tail_targets, 0, sizeof thread->hooks.tail_targets);
        memset(thread->foreign_targets, 0, sizeof thread->foreign_targets);
    }
    size_t place = target / 16 % LIVE_TAIL_TARGETS;
    if (thread->foreign_targets[place] == target)
        return TARGET_FOREIGN;
    enum target_kind kind = follow(target);
    if (kind == TARGET_INSTRUMENTED)
        thread->hooks.tail_targets[place] = target;
    else if (kind == TARGET_FOREIGN)
        thread->foreign_targets[place] = target;
    return kind;
}

static uint64_t trampolines_of(const struct live_area *area)
{
    return area->start + LIVE_AREA_TRAMPOLINES;
}

static const struct live_origin *origin_at(const struct live_area *area, uint64_t pc)
{
    const struct live_origin *first = (const struct live_origin *)area->origins;
    for (uint64_t count = area->origin_count; count > 1; count -= count / 2)
        if (trampolines_of(area) + first[count / 2].trampoline_offset <= pc)
            first += count / 2;
    return first;
}

uint64_t modules_original_pc(const struct live_area *area, uint64_t pc)
{
    return trampolines_of(area) + (uint64_t)(int64_t)origin_at(area, pc)->address;
}

uint64_t modules_resuming_pc(const struct live_area *area, uint64_t pc, uint64_t original)
{
    enum { NEARBY_ORIGINS = 8 };
    const struct live_origin *end = (const struct live_origin *)area->origins + area->origin_count;
    const struct live_origin *origin = origin_at(area, pc);
    for (unsigned i = 0; i < NEARBY_ORIGINS && ++origin < end; i++)
        if (trampolines_of(area) + (uint64_t)(int64_t)origin->address == original)
            return trampolines_of(area) + origin->trampoline_offset;
    return original;
}
