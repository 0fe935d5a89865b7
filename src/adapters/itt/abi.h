// The structures of Intel's ITT API that a collector meets, as its static library lays them out.
#pragma once

#include <stdint.h>

// Each handle has either name. Programs test a domain's flags before every call.
struct itt_domain {
    volatile int flags;
    const char *name;
    const uint16_t *wide_name;
    int reserved;
    void *more_reserved, *next;
};

struct itt_string {
    const char *name;
    const uint16_t *wide_name;
    int reserved;
    void *more_reserved, *next;
};

struct itt_id {
    uint64_t parts[3];
};

typedef void itt_function(void);

struct itt_entry {
    const char *name; // Null after the last.
    itt_function **pointer;
    itt_function *first_call, *when_absent;
    int group;
};

// One for each module that links the static library. More fields follow.
struct itt_module {
    unsigned char magic[8];
    unsigned long version[3];
    long states[3];
    void *mutex[sizeof(void *) == 8 ? 5 : 6]; // A pthread_mutex_t or a CRITICAL_SECTION.
    void *library, *error_handler, *library_path;
    struct itt_entry *entries;
};

enum { ITT_SCOPE_HOST = 1 };
