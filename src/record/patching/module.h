// A binary that some process has loaded. All processes share it, and the numbers of its functions.
#pragma once

#include "record/planning/planned_module.h"
#include "record/session.h"

struct function_facts {
    uint8_t verdict; // An enum verdict.
    uint8_t lock_kind, role, call;
    bool hooks_after_call;
    bool opens_gate;
    bool was_considered, was_instrumented;
};

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_CHOSEN,
    VERDICT_NOT_ASKED_FOR,
    VERDICT_SKIPPED,
    VERDICT_MARKED
};

struct module {
    struct planned_module *planned;
    const char *path, *name;
    uint32_t first_function;
    bool is_executable; // Of some process.
    bool is_system;     // Only what the project imports from it is instrumented.
    bool ignores_switches;
    struct function_facts *facts;
    uint32_t unseen_returns;
    uint32_t reported_considered, reported_instrumented;

    // Under the session's lock.
    uint32_t number; // In the recording; 0 until it is needed there.
    struct module_symbols *symbols;
};

// The caller holds the session's lock for these.
uint32_t module_number(struct session *session, struct module *module);
void module_report_coverage(struct session *session, struct module *module);

// The data symbol at an address as linked, with any offset; null when there is none.
char *module_variable_at(struct arena *owner, struct module *module, uint64_t address);

void module_free(struct module *module);
