// Layouts that the stubs rely on. signals.c checks them against the structs.
#pragma once

#define THREAD_IS_BUSY 2112
#define THREAD_DEFERRED_SIGNALS 2120
#define THREAD_CLONES_UNDER_WAY 2128
#define BOOT_PROGRAM_ENTRY 8
#define REGISTERS_BYTES 80
#define STUB_FRAME_BYTES 88 // The registers, then the event of a near hook.
#define FAR_HOOK_BYTES 144
