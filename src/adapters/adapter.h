// What every adapter needs: a way out to the program, and a way in to the runtime.
#pragma once

#include "live/adapters.h"

#include <stddef.h>
#include <weft.h>

#ifdef _WIN32
#define ADAPTER_EXPORT __declspec(dllexport)
#else
#define ADAPTER_EXPORT __attribute__((visibility("default")))
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline void adapter_mark(enum live_mark mark, const void *object, const char *name)
{
    weft_mark_((enum weft_mark)mark, object, name);
}

// Waits for the recorder, which answers in the message.
static inline void adapter_send(struct live_message *message)
{
    adapter_mark(LIVE_MARK_MESSAGE, message, nullptr);
}

// Adds a sentence to the recording.
void adapter_note(const char *sentence);
