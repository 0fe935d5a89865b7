// What a command needs in order to serve the user's browser.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Fit for secrets.
bool os_random_bytes(void *bytes, size_t size, struct error *err);

// Does not wait for the browser, which outlives weft. False when there is none to start.
bool os_open_in_browser(const char *url);

// From this call on, Ctrl-C and the like only end os_wait_for_interrupt. Call it before any thread
// is started.
void os_defer_interrupts(void);
void os_wait_for_interrupt(void);
