#include "os/folder.h"

#include "base/vec.h"
#include "os/windows/win32.h"

// Several Win32 structures have these fields.
#define ENTRY_OF(entry_name, facts)                                                                \
    (struct folder_entry)                                                                          \
    {                                                                                              \
        .name = (entry_name), .is_folder = (facts).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,    \
        .bytes = (uint64_t)(facts).nFileSizeHigh << 32 | (facts).nFileSizeLow,                     \
        .modified_unix_ns = win32_unix_ns((facts).ftLastWriteTime),                                \
        .used_unix_ns = max_u64(win32_unix_ns((facts).ftLastAccessTime),                           \
                                win32_unix_ns((facts).ftLastWriteTime)),                           \
    }

static HANDLE open_anything(const char *path, DWORD access)
{
    return win32_open(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

bool os_list_folder(struct arena *owner, const char *path, struct folder_listing *listing,
                    struct error *err)
{
    *listing = (struct folder_listing){};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(win32_path(owner, arena_printf(owner, "%s\\*", path)), &found);
    if (search == INVALID_HANDLE_VALUE) // An empty drive has not even "." in it.
        return GetLastError() == ERROR_FILE_NOT_FOUND ||
               error_set_win32(err, "cannot list the folder %s", path);
    VEC(struct folder_entry) entries = {};
    do {
        const char *name = win32_utf8(owner, found.cFileName);
        struct folder_entry entry = ENTRY_OF(name, found);
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
            (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
             !os_describe_path(arena_printf(owner, "%s\\%s", path, name), &entry)))
            continue;
        entry.name = name;
        vec_push(&entries, entry);
    } while (FindNextFileW(search, &found));
    FindClose(search);
    listing->items = arena_copy(owner, entries.items, entries.count * sizeof *entries.items);
    listing->count = entries.count;
    vec_free(&entries);
    return true;
}

bool os_describe_path(const char *path, struct folder_entry *entry)
{
    HANDLE file = open_anything(path, FILE_READ_ATTRIBUTES);
    if (!file)
        return false;
    BY_HANDLE_FILE_INFORMATION facts = {}; // A device has none.
    GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    *entry = ENTRY_OF(path, facts);
    return true;
}

void os_mark_used(const char *path)
{
    HANDLE file = open_anything(path, FILE_WRITE_ATTRIBUTES);
    if (!file)
        return;
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(file, nullptr, &now, nullptr);
    CloseHandle(file);
}

char *os_resolve_path(struct arena *owner, const char *path)
{
    HANDLE file = open_anything(path, FILE_READ_ATTRIBUTES);
    if (!file)
        return nullptr;
    char *resolved = win32_path_of(owner, file);
    CloseHandle(file);
    return resolved;
}

char *os_own_path(struct arena *owner)
{
    enum { LONGEST_PATH = 1 << 15 };
    wchar_t *path = arena_new(owner, wchar_t, LONGEST_PATH);
    return GetModuleFileNameW(nullptr, path, LONGEST_PATH) ? win32_utf8(owner, path) : nullptr;
}

char *os_user_cache_folder(struct arena *owner)
{
    const wchar_t *folder = _wgetenv(L"LOCALAPPDATA");
    return folder && *folder ? win32_utf8(owner, folder) : nullptr;
}
