// Layouts that the stubs rely on. entry.c checks them against the structs.
#pragma once

#ifdef __x86_64__
#define TEB_EVENT 0x1660
#define REGISTERS_BYTES 80
#else
#define TEB_EVENT 0xef0
#define REGISTERS_BYTES 40
#endif

#define MODULES_LOADED_EVENT 0x9000001
#define CALL_OUT_ARGUMENTS 10
