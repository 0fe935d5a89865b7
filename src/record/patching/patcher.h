// Knows the modules of every process, and patches each as it is loaded.
#pragma once

#include "record/patching/module.h"

struct loaded_module {
    struct module *module;
    uint64_t load_bias;
    const uint8_t *modes;
};

// What a process has loaded. It never changes, so that a forked child can share its parent's.
struct image {
    struct loaded_module *items;
    size_t count, capacity;
};

struct patcher *patcher_new(struct session *session);
void patcher_free(struct patcher *patcher);
struct chooser *patcher_chooser(struct patcher *patcher);

// Plans a program before it runs. False when it cannot be recorded.
bool patcher_accept_program(struct patcher *patcher, const char *open_path, const char *path,
                            struct error *err);

// Answers a thread's request about code.
void patcher_answer(struct patcher *patcher, uint32_t thread_index, struct live_thread *thread);

// The caller holds the session's lock for these.

// Borrows from the patcher. Empty for a number that it has not given.
struct image patcher_image(const struct patcher *patcher, uint32_t number);

// Notes the patterns that matched nothing.
void patcher_report_patterns(struct patcher *patcher);

// Null when no function has this number.
struct module *patcher_module_of_function(const struct patcher *patcher, uint32_t function);

// The data symbol at an address of a process that has this image; null when there is none.
char *patcher_variable_at(struct arena *owner, const struct patcher *patcher, uint32_t image,
                          uint64_t address);
