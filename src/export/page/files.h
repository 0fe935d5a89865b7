// The files of web/, which the build embeds.
#pragma once

struct page_file {
    const char *name; // Relative to web/. Null ends the array.
    const char *text;
};

extern const struct page_file page_files[];
