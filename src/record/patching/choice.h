// Which functions are instrumented: the project's, what they import, and what the patterns say.
#pragma once

#include "record/patching/pe_imports.h"

struct chooser {
    const struct record_options *options;
    bool *has_matched; // For each pattern.
    bool has_only, has_function_patterns;
    bool has_met_dotnet;
    struct pe_imports pe_imports;
};

void chooser_init(struct chooser *chooser, const struct record_options *options);
void chooser_deinit(struct chooser *chooser);

// Whether --module names this file.
bool chooser_opens(struct chooser *chooser, const char *path);

// Sets the verdict, and whether the function opens the gate.
void chooser_judge(struct chooser *chooser, const char *symbol, bool is_marked,
                   struct function_facts *facts);

// Decides whether it is a system library, and finds its locking functions.
void chooser_meet(struct chooser *chooser, struct module *module);

// Each raises `modes`. The first is for what a module gets in any process.
void choose_own(struct chooser *chooser, struct module *module, uint8_t *modes);
void choose_imported(struct chooser *chooser, struct module *module, const struct module *importer,
                     uint8_t *modes);

// Makes the modes ones that can be built.
void choice_settle(struct module *module, uint8_t *modes);
