// What the runtime needs from the operating system.
#pragma once

#include "live/shared.h"

#include <stddef.h>

struct thread;

// Zeroed private memory; null when there is none.
void *system_map(size_t bytes);
void system_unmap(void *memory, size_t bytes);

// A part of a struct live_thread; on Linux, one that starts a page.
void *system_map_thread(uint32_t index, size_t offset, size_t bytes);

// Maps room for trampolines exactly there, with the clock in its first page.
bool system_map_area(uint64_t start, uint64_t bytes);
void system_unmap_area(const struct live_area *area);

// The recorder has answered that the area is ready.
void system_adopt_area(const struct live_request *request);

// Makes hooks on this thread find `thread`.
void system_bind_thread(struct thread *thread);

// Waits a little while, or until a shared word no longer holds the value and is rung.
void system_wait(uint32_t *word, uint32_t value);
void system_ring(uint32_t *word);

bool system_recorder_is_alive(void);

struct processor_use {
    uint64_t cpu_ns, times_blocked;
};

// Of the calling thread. False where that cannot be known finely and cheaply.
bool system_read_processor_use(struct processor_use *use);

// Adds an adapter's variables to the environment, which the recorder has found at that address.
void system_lend_variables(enum live_adapter adapter, uint64_t environment, const char *variables);
void system_restore_variables(enum live_adapter adapter);

// Fills in the ending thread's name and CPU time.
void system_describe_ending(struct live_thread *live);

struct registers;
void system_before_call(struct thread *thread, struct registers *registers, uint64_t sp);
void system_after_call(struct thread *thread, struct registers *registers);
