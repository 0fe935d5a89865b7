// Memory by the page.
#pragma once

#include "base/span.h"

// For hundreds of megabytes that are about to be filled. Null when there is not enough memory.
uint8_t *os_allocate_pages(size_t size);
void os_free_pages(struct span pages);

// Says that this part of a mapped file will not be needed for a while. It stays readable.
void os_rest_mapped_pages(struct span part);
