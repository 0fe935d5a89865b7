#include "os/file.h"

#include "os/clock.h"
#include "os/folder.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <io.h>

static bool map_open_file(HANDLE file, const char *path, struct span *contents, struct error *err)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts) ||
        facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return error_set(err, "%s is not a regular file", path);
    size_t size = (size_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    if (!size)
        return true;
    HANDLE section = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr);
    void *data = section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, size) : nullptr;
    if (data)
        *contents = (struct span){data, size};
    else
        error_set_win32(err, "cannot read %s", path);
    if (section)
        CloseHandle(section);
    return data;
}

bool os_map_file(const char *path, struct span *contents, struct error *err)
{
    *contents = (struct span){};
    HANDLE file = win32_open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file)
        return error_set_win32(err, "cannot open %s", path);
    bool mapped = map_open_file(file, path, contents, err);
    CloseHandle(file);
    return mapped;
}

void os_unmap_file(struct span contents)
{
    if (contents.size)
        UnmapViewOfFile(contents.data);
}

bool os_replace_file(const char *path, struct span contents, struct error *err)
{
    struct arena scratch = {};
    char *draft = arena_printf(&scratch, "%s.part-XXXXXX", path);
    FILE *file = os_create_unique_file(draft, err);
    bool replaced = false;
    if (file) {
        bool is_written = !contents.size || fwrite(contents.data, contents.size, 1, file) == 1;
        replaced = fclose(file) == 0 && is_written ? os_move_file(draft, path, err)
                                                   : error_set_errno(err, "cannot write %s", path);
        if (!replaced)
            DeleteFileW(win32_path(&scratch, draft));
    }
    arena_free(&scratch);
    return replaced;
}

bool os_read_input(void *bytes, size_t capacity, size_t *size, struct error *err)
{
    int count = _read(0, bytes, (unsigned)min_u64(capacity, INT_MAX));
    if (count < 0)
        return error_set_errno(err, "cannot read the input");
    *size = (size_t)count;
    return true;
}

static int errno_of(DWORD failure)
{
    switch (failure) {
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_DISK_FULL:
        return ENOSPC;
    default:
        return EACCES;
    }
}

FILE *os_create_file(const char *path, bool must_be_new)
{
    HANDLE file = win32_open(path, GENERIC_WRITE, must_be_new ? CREATE_NEW : CREATE_ALWAYS,
                             FILE_ATTRIBUTE_NORMAL);
    errno = file ? 0 : errno_of(GetLastError());
    return file ? win32_stream_for_writing(file) : nullptr;
}

static void choose_ending(char *path)
{
    uint64_t choice = os_monotonic_ns() / 100 + GetCurrentThreadId() * UINT64_C(7919);
    snprintf(path + strlen(path) - 6, 7, "%06x", (unsigned)(choice & 0xFFFFFF));
}

// As is the custom here, the folder decides who may read it.
FILE *os_create_unique_file(char *path, struct error *err)
{
    FILE *stream;
    do {
        choose_ending(path);
        stream = os_create_file(path, true);
    } while (!stream && errno == EEXIST);
    if (!stream)
        error_set_win32(err, "cannot write %s", path);
    return stream;
}

// A file that is open cannot be replaced, but one that weft opened can be moved out of the way.
static bool move_over_open_file(struct arena *scratch, const wchar_t *from, const char *to)
{
    const DWORD protected = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY;
    const wchar_t *place = win32_path(scratch, to);
    DWORD failure = GetLastError();
    if ((failure != ERROR_ACCESS_DENIED && failure != ERROR_SHARING_VIOLATION) ||
        GetFileAttributesW(place) & protected) {
        SetLastError(failure);
        return false;
    }
    char *name = arena_printf(scratch, "%s.old-XXXXXX", to);
    choose_ending(name);
    const wchar_t *aside = win32_path(scratch, name);
    if (!MoveFileExW(place, aside, 0))
        return false;
    if (MoveFileExW(from, place, 0)) {
        CloseHandle(win32_open(name, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE));
        return true;
    }
    failure = GetLastError();
    MoveFileExW(aside, place, 0);
    SetLastError(failure);
    return false;
}

bool os_move_file(const char *from, const char *to, struct error *err)
{
    struct arena scratch = {};
    const wchar_t *source = win32_path(&scratch, from);
    bool moved = MoveFileExW(source, win32_path(&scratch, to), MOVEFILE_REPLACE_EXISTING) ||
                 move_over_open_file(&scratch, source, to) ||
                 error_set_win32(err, "cannot write %s", to);
    arena_free(&scratch);
    return moved;
}

static bool make_folder(struct arena *scratch, const char *path, struct error *err)
{
    struct folder_entry entry;
    if (os_describe_path(path, &entry) && entry.is_folder)
        return true;
    size_t parent = strlen(path);
    while (parent && !strchr("/\\", path[--parent]))
        ;
    if (parent && !make_folder(scratch, arena_printf(scratch, "%.*s", (int)parent, path), err))
        return false;
    return CreateDirectoryW(win32_path(scratch, path), nullptr) ||
           GetLastError() == ERROR_ALREADY_EXISTS ||
           error_set_win32(err, "cannot make the folder %s", path);
}

bool os_make_folders(const char *path, struct error *err)
{
    struct arena scratch = {};
    bool made = make_folder(&scratch, path, err);
    arena_free(&scratch);
    return made;
}
