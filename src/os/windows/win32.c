#include "os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <wchar.h>

void (*win32_late_function(const char *library, const char *function))(void)
{
    FARPROC found =
        GetProcAddress(LoadLibraryExA(library, 0, LOAD_LIBRARY_SEARCH_SYSTEM32), function);
    if (!found) {
        fprintf(stderr, "weft: this Windows lacks %s in %s\n", function, library);
        _Exit(125);
    }
    return (void (*)(void))found;
}

wchar_t *win32_wide(struct arena *owner, const char *text)
{
    size_t capacity = strlen(text) + 1;
    wchar_t *wide = arena_new(owner, wchar_t, capacity);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)capacity);
    return wide;
}

char *win32_utf8(struct arena *owner, const wchar_t *text)
{
    size_t capacity = 3 * wcslen(text) + 1;
    char *utf8 = arena_new(owner, char, capacity);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, utf8, (int)capacity, nullptr, nullptr);
    return utf8;
}

wchar_t *win32_path(struct arena *owner, const char *path)
{
    enum { LONGEST_PLAIN = MAX_PATH - 13 }; // A folder must leave room for an 8.3 name.
    wchar_t *given = win32_wide(owner, path);
    DWORD capacity = GetFullPathNameW(given, 0, nullptr, nullptr);
    wchar_t *full = arena_new(owner, wchar_t, capacity + 1);
    DWORD length = GetFullPathNameW(given, capacity, full, nullptr);
    if (!length || length >= capacity)
        return given;
    bool has_two_slashes = full[0] == L'\\';
    if (length <= LONGEST_PLAIN || (has_two_slashes && wcschr(L"?.", full[2])))
        return full;
    wchar_t *marked = arena_new(owner, wchar_t, length + sizeof "\\\\?\\UNC");
    wcscpy(marked, has_two_slashes ? L"\\\\?\\UNC" : L"\\\\?\\");
    return wcscat(marked, full + has_two_slashes);
}

HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    struct arena scratch = {};
    HANDLE file = CreateFileW(win32_path(&scratch, path), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, flags, nullptr);
    DWORD failure = GetLastError();
    arena_free(&scratch);
    SetLastError(failure);
    return file == INVALID_HANDLE_VALUE ? nullptr : file;
}

FILE *win32_stream_for_writing(HANDLE file)
{
    return _fdopen(_open_osfhandle((intptr_t)file, _O_NOINHERIT), "wb");
}

char *win32_path_of(struct arena *owner, HANDLE file)
{
    DWORD capacity = GetFinalPathNameByHandleW(file, nullptr, 0, VOLUME_NAME_DOS) + 1;
    wchar_t *wide = arena_new(owner, wchar_t, capacity);
    DWORD length = GetFinalPathNameByHandleW(file, wide, capacity, VOLUME_NAME_DOS);
    if (!length || length >= capacity)
        return nullptr;
    char *path = win32_utf8(owner, wide);
    if (strncmp(path, "\\\\?\\UNC\\", 8) == 0)
        return arena_printf(owner, "\\\\%s", path + 8);
    return strncmp(path, "\\\\?\\", 4) == 0 ? path + 4 : path;
}

PSID win32_this_user(struct arena *owner)
{
    DWORD size = sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE;
    TOKEN_USER *user = arena_alloc(owner, 1, size);
    HANDLE token;
    // A process may always ask this of itself, and nothing could be kept private without it.
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) ||
        !GetTokenInformation(token, TokenUser, user, size, &size))
        abort();
    CloseHandle(token);
    return user->User.Sid;
}

SECURITY_ATTRIBUTES *win32_only_this_user(struct arena *owner)
{
    PSID user = win32_this_user(owner);
    DWORD list_size = sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + GetLengthSid(user);
    ACL *list = arena_alloc(owner, 1, list_size);
    InitializeAcl(list, list_size, ACL_REVISION);
    AddAccessAllowedAce(list, ACL_REVISION, GENERIC_ALL, user);

    SECURITY_DESCRIPTOR *descriptor = arena_new(owner, SECURITY_DESCRIPTOR, 1);
    InitializeSecurityDescriptor(descriptor, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorOwner(descriptor, user, FALSE);
    SetSecurityDescriptorDacl(descriptor, TRUE, list, FALSE);
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, descriptor, FALSE};
    return arena_copy(owner, &attributes, sizeof attributes);
}

bool error_set_win32(struct error *err, const char *format, ...)
{
    DWORD failure = GetLastError();
    wchar_t cause[512];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                  nullptr, failure, 0, cause, COUNT_OF(cause), nullptr);
    while (length && wcschr(L". \r\n", cause[length - 1]))
        cause[--length] = 0;

    struct arena scratch = {};
    va_list args;
    va_start(args, format);
    const char *context = arena_vprintf(&scratch, format, args);
    va_end(args);
    if (length)
        error_set(err, "%s: %s", context, win32_utf8(&scratch, cause));
    else
        error_set(err, "%s: Windows error %lu", context, failure);
    arena_free(&scratch);
    return false;
}
