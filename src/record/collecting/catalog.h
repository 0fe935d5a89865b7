// From the runtime's numbers to the recording's. A record is written when it is first needed, so
// what only happened during a pause costs nothing. A number that makes no sense gives zero.
#pragma once

#include "record/session.h"

struct catalog_path {
    uint32_t parent, function; // The function is the runtime's number.
    uint32_t target;           // Where its time goes: itself, unless it is a fold.
};

struct catalog {
    struct session *session;
    VEC(uint32_t) paths, labels; // By the runtime's number.
    struct table functions;
    VEC(struct catalog_path) written; // By the recording's number.
    struct table own_children;        // Paths that the runtime does not have.
    VEC(uint32_t) pending;
};

void catalog_deinit(struct catalog *catalog);

uint32_t catalog_function(struct catalog *catalog, uint32_t live_function);
uint32_t catalog_label(struct catalog *catalog, uint32_t live_label);
uint32_t catalog_path(struct catalog *catalog, uint32_t live_path);

// The path that counts calls to a function from one of the runtime's paths, placed or not.
uint32_t catalog_call(struct catalog *catalog, uint32_t live_caller, uint32_t live_function);

// A path below one of the recording's, for a stack that the runtime has not placed.
uint32_t catalog_child(struct catalog *catalog, uint32_t parent, uint32_t live_function);

// A copy of a label's text.
char *catalog_label_text(struct arena *owner, const struct catalog *catalog, uint32_t live_label);
