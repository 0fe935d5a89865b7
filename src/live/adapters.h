// What the adapters say to the runtime and the recorder. An adapter is a library that the program
// loads itself, because a variable names it. It speaks through marks, as weft.h does, so it does
// nothing in a program that is not recorded.
#pragma once

#include "live/bank.h"

enum live_adapter { LIVE_ADAPTER_ITT, LIVE_ADAPTER_DOTNET, LIVE_ADAPTERS };

// An adapter's variables: each is NAME=VALUE and a zero, and an empty one comes last.
enum { LIVE_VARIABLES_BYTES = 8192 };

// These go on from enum weft_mark.
enum live_mark {
    LIVE_MARK_RENEW = 64,        // The object was destroyed.
    LIVE_MARK_ACQUIRED,          // Ends a wait that was announced before it was known to be one.
    LIVE_MARK_MESSAGE,           // The object is a struct live_message.
    LIVE_MARK_RESTORE_VARIABLES, // They have been read.
    LIVE_MARK_UNWIND,            // Ends the frames below the object, which is a stack pointer.
    LIVE_MARK_COMPILING,         // Opens a frame for the compiler, around that stack pointer.
    LIVE_MARK_COMPILED,
    // The object of these is a struct live_managed_wait.
    LIVE_MARK_MANAGED_WAIT_BEGIN,
    LIVE_MARK_MANAGED_WAIT_END,
    LIVE_MARK_MANAGED_NAME,
};

struct live_managed_wait {
    struct live_object object;
    uint32_t holder_tid; // 0 when it is not known.
    uint32_t unused;
};

// Managed methods are numbered as they are compiled, above all native functions.
enum { LIVE_FIRST_METHOD = 15 << 20, LIVE_METHOD_COMPILER = LIVE_FIRST_METHOD };

enum live_message_kind {
    LIVE_MESSAGE_NOTE,     // `text` is for the user.
    LIVE_MESSAGE_START,    // Answered with the hooks that all methods share.
    LIVE_MESSAGE_ASSEMBLY, // `text` is its path. Answered with `assembly`, if it is wanted.
    LIVE_MESSAGE_METHOD,   // About to be compiled. Answered with `enter_hook`, if it is wanted.
    LIVE_MESSAGE_INLINEE,  // About to be inlined. Answered with `keeps_calls`.
};

// The adapter zeroes it first, so a message that nobody hears is a refusal.
struct live_message {
    uint32_t kind;
    uint32_t assembly, token; // A method is known by these, and `text` is its name.
    uint8_t is_marked;        // Not to be profiled.
    uint8_t keeps_calls;
    uint8_t unused[2];
    uint8_t version[16]; // Tells builds of an assembly apart.
    uint64_t enter_hook, leave_hook;
    char text[4096];
};
