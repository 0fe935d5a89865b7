// Managed waits: those that the runtime announces as events, and pauses for the collector.
#pragma once

#include "adapters/dotnet/clr.h"

// Asks the runtime for its events. False when it has none to give.
bool waits_subscribe(void);

// On the thread that waits.
void waits_handle_event(uint32_t event, uint32_t version, const uint8_t *data, uint32_t size);

// On the thread that stops the others, and on each thread that is stopped.
void waits_begin_collection(void);
void waits_end_collection(void);
