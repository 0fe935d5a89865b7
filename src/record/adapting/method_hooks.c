#include "record/adapting/method_hooks.h"

#include "arch/x86_write.h"
#include "live/hooks.h"
#include "record/patching/install.h"

enum { AREA_BYTES = 4 << 20, HOOK_ALIGNMENT = 16, MOST_BYTES_AT_ONCE = 4 * HOOK_MAX_BYTES };

// Where the JIT passes the method's word and the caller's stack pointer.
struct arguments {
    uint8_t word, sp;
};

static struct arguments arguments_of(enum hook_kind kind)
{
    struct hook_system system = host_hook_system(false);
    const uint8_t *first = system.arguments;
    // On Linux the method's own arguments are still in their registers at its entry.
    if (kind == HOOK_ENTRY && first[0] == X86_RDI)
        return (struct arguments){X86_R14, X86_R15};
    return (struct arguments){first[0], first[1]};
}

void method_hooks_deinit(struct method_hooks *hooks)
{
    vec_free(&hooks->areas);
    table_free(&hooks->by_process);
}

static uint64_t runtime_of(const struct hook_room *room)
{
    return room->thread->boot_address - runtime_header(false)->boot;
}

bool method_hooks_find_room(struct method_hooks *hooks, struct hook_room *room,
                            struct live_request *request)
{
    uint32_t *number = table_slot(&hooks->by_process, room->thread->process_serial);
    if (!*number) {
        vec_push(&hooks->areas, (struct hook_area){0, AREA_BYTES});
        *number = (uint32_t)hooks->areas.count;
    }
    room->area = &hooks->areas.items[*number - 1];
    if (room->area->used + MOST_BYTES_AT_ONCE <= AREA_BYTES)
        return true;
    if (request->area.start &&
        install_thunks(room->process, request->area.start, runtime_of(room), false)) {
        *room->area = (struct hook_area){request->area.start, LIVE_AREA_TRAMPOLINES};
        return true;
    }
    request->area.size = AREA_BYTES;
    request->area.start =
        host_find_room(room->thread->tid, runtime_of(room), room->thread->boot_address, AREA_BYTES);
    return false;
}

static struct code_buffer begin_code(const struct hook_room *room)
{
    return (struct code_buffer){.address = room->area->start + room->area->used};
}

static bool finish_code(struct hook_room *room, struct code_buffer *code)
{
    bool is_written = host_process_write(room->process, code->address, buffer_view(&code->bytes));
    room->area->used += align_up(code->bytes.count, HOOK_ALIGNMENT);
    vec_free(&code->bytes);
    return is_written;
}

static size_t write_hook(struct code_buffer *code, const struct hook_room *room,
                         enum hook_kind kind, struct hook_subject subject)
{
    struct arguments arguments = arguments_of(kind);
    struct hook hook = {
        .kind = kind,
        .dead_registers = (uint16_t)(1 << arguments.word | 1 << X86_R10 | 1 << X86_R11),
        .operand = {.base = arguments.sp, .index = X86_NO_REGISTER},
    };
    struct hook_runtime runtime = install_describe_runtime(room->area->start, false);
    subject.sp_is_operand = true;
    return x86_write_hook(code, &hook, &runtime, &subject);
}

// A frame is known by the stack pointer at its entry, which is below the return address.
static void write_step_to_entry(struct code_buffer *code, enum hook_kind kind)
{
    uint8_t sp = arguments_of(kind).sp;
    x86_write_load(code, sp,
                   &(struct x86_operand){.base = sp, .index = X86_NO_REGISTER, .displacement = -8},
                   0);
}

void method_hooks_write_shared(struct hook_room *room, struct live_message *message)
{
    struct code_buffer code = begin_code(room);
    struct x86_operand own_hook = {.base = arguments_of(HOOK_ENTRY).word, .index = X86_NO_REGISTER};
    message->enter_hook = code_buffer_here(&code);
    write_step_to_entry(&code, HOOK_ENTRY);
    x86_write_indirect_jump(&code, &own_hook, 0);
    vec_extend_to(&code.bytes, HOOK_ALIGNMENT);
    message->leave_hook = code_buffer_here(&code);
    write_step_to_entry(&code, HOOK_RETURN);
    write_hook(&code, room, HOOK_RETURN,
               (struct hook_subject){.event = LIVE_HOOK_METHOD_EXIT * LIVE_MAX_FUNCTIONS});
    if (!finish_code(room, &code))
        message->enter_hook = 0;
}

uint64_t method_hooks_write_entry(struct hook_room *room, uint32_t function, bool opens_gate)
{
    enum { RET = 0xc3 };
    struct hook_subject subject = {
        .event = LIVE_HOOK_METHOD_ENTRY * LIVE_MAX_FUNCTIONS + function,
        .is_counted = true,
        .function = function,
        .slot_offset = (int32_t)(live_callee_slot(function) * sizeof(struct live_slot)),
        .role_test = opens_gate ? HOOK_ROLE_ALWAYS : HOOK_ROLE_NEVER,
        .role_event = LIVE_HOOK_ROLE * LIVE_MAX_FUNCTIONS + LIVE_ROLE_GATE,
    };
    struct code_buffer code = begin_code(room);
    uint64_t entry = code.address + write_hook(&code, room, HOOK_ENTRY, subject);
    buffer_uint(&code.bytes, RET, 1);
    return finish_code(room, &code) ? entry : 0;
}
