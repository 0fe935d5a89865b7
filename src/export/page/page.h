// The viewer's page as one document, which loads nothing.
#pragma once

#include "base/buffer.h"

// `answers` is the JSON of an exported page. When it is empty, the page asks the server.
void page_write(struct buffer *out, struct span answers);
