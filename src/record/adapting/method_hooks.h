// Hooks for managed methods. The JIT calls one entry hook for all, with a word of weft's choosing
// for each method. That word is the address of the method's own hook, made as a native one is.
#pragma once

#include "base/table.h"
#include "live/adapters.h"
#include "record/host.h"

struct hook_area {
    uint64_t start, used;
};

struct method_hooks {
    VEC(struct hook_area) areas; // The one that each process is filling.
    struct table by_process;
};

struct hook_room {
    struct host_process *process;
    const struct live_thread *thread;
    struct hook_area *area;
};

void method_hooks_deinit(struct method_hooks *hooks);

// Sets the room's area. False when the process must first map the one that the request now names.
bool method_hooks_find_room(struct method_hooks *hooks, struct hook_room *room,
                            struct live_request *request);

void method_hooks_write_shared(struct hook_room *room, struct live_message *message);

// Gives its address; 0 when it could not be written.
uint64_t method_hooks_write_entry(struct hook_room *room, uint32_t function, bool opens_gate);
