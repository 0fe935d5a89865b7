#pragma once

// Gives the heap's free pages back to the system, after work that needed much memory briefly.
void os_release_free_memory(void);
