#pragma once

// Gives the heap's free pages back to the system, after work that needed much memory briefly.
void os_release_free_memory(void);

// Keeps freed memory for reuse, for work that takes and frees large arrays again and again.
void os_keep_free_memory(void);
