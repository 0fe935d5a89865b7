// What all code that calls Win32 shares. Text is UTF-8 everywhere else.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>
#include <windows.h>

// A function of a system library that is too slow to load for every command.
#define WIN32_LATE(library, function) ((typeof(function) *)win32_late_function(library, #function))
void (*win32_late_function(const char *library, const char *function))(void);

wchar_t *win32_wide(struct arena *owner, const char *text);
char *win32_utf8(struct arena *owner, const wchar_t *text);

// Absolute, in the \\?\ form when it is too long for any other.
wchar_t *win32_path(struct arena *owner, const char *path);

// Opens a file, and leaves others free to read, write, rename and delete it. Null on failure.
HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

// A binary stream, which takes over the handle.
FILE *win32_stream_for_writing(HANDLE file);

// Absolute, through no link, and without \\?\. Null on failure.
char *win32_path_of(struct arena *owner, HANDLE file);

uint64_t win32_unix_ns(FILETIME time);

// Lets in this user alone, who is also the owner.
SECURITY_ATTRIBUTES *win32_only_this_user(struct arena *owner);
PSID win32_this_user(struct arena *owner);

// Appends ": " and the text of GetLastError. Returns false.
bool error_set_win32(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
