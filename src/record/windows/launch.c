// Finding the program and starting it.
#include "os/folder.h"
#include "record/patching/patcher.h"
#include "record/windows/windows.h"

#include <io.h>
#include <wchar.h>

// The program gets the end of weft's own command line as it was typed, since not every program
// splits its line in the same way.
static wchar_t *command_line(struct arena *owner, char **command)
{
    VEC(const wchar_t *) words = {};
    bool is_quoted = false, is_in_word = false, is_escaped = false;
    for (const wchar_t *next = GetCommandLineW(); *next; next++) {
        bool is_gap = !is_quoted && (*next == L' ' || *next == L'\t');
        if (!is_gap && !is_in_word)
            vec_push(&words, next);
        is_in_word = !is_gap;
        is_quoted ^= *next == L'"' && !is_escaped;
        is_escaped = *next == L'\\' && !is_escaped && words.count > 1;
    }
    while (*command++ && words.count)
        words.count--;
    const wchar_t *tail = words.items ? words.items[words.count] : L"";
    vec_free(&words);
    return arena_copy(owner, tail, (wcslen(tail) + 1) * sizeof *tail);
}

static wchar_t *search(struct arena *owner, const wchar_t *folders, const wchar_t *name)
{
    DWORD capacity = SearchPathW(folders, name, nullptr, 0, nullptr, nullptr);
    wchar_t *path = arena_new(owner, wchar_t, capacity + 1);
    return capacity && SearchPathW(folders, name, nullptr, capacity, path, nullptr) &&
                   !(GetFileAttributesW(path) & FILE_ATTRIBUTE_DIRECTORY)
               ? path
               : nullptr;
}

// As the command prompt would: in this folder, then along PATH.
static wchar_t *find_program(struct arena *owner, const char *name)
{
    static const char *const endings[] = {".com", ".exe", ".bat", ".cmd", ""};
    const wchar_t *given = _wgetenv(L"PATH");
    char *folders = arena_printf(owner, ".;%s", given ? win32_utf8(owner, given) : "");
    for (char *rest, *folder; (folder = strtok_s(folders, ";\"", &rest)); folders = nullptr) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            // A file with no ending is a script for some other shell, unless it is named in full.
            if (!*endings[i] && !strpbrk(name, "./\\"))
                continue;
            wchar_t *path =
                search(owner, win32_wide(owner, folder),
                       win32_wide(owner, arena_printf(owner, "%s%s", name, endings[i])));
            if (path)
                return path;
        }
    }
    return nullptr;
}

// A displaced call pushes its return address, which a shadow stack would take for an attack.
static LPPROC_THREAD_ATTRIBUTE_LIST without_shadow_stack(struct arena *owner)
{
    static DWORD64 policies[2] = {0, 2ULL << 28}; // CET_USER_SHADOW_STACKS_ALWAYS_OFF
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST list = arena_alloc(owner, 1, size);
    return InitializeProcThreadAttributeList(list, 1, 0, &size) &&
                   UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_MITIGATION_POLICY,
                                             policies, sizeof policies, nullptr, nullptr)
               ? list
               : nullptr;
}

static bool create(struct arena *owner, const wchar_t *path, wchar_t *line,
                   PROCESS_INFORMATION *created)
{
    STARTUPINFOEXW startup = {.lpAttributeList = without_shadow_stack(owner)};
    GetStartupInfoW(&startup.StartupInfo);
    startup.StartupInfo.lpReserved = nullptr;
    startup.StartupInfo.lpTitle = nullptr;
    startup.StartupInfo.dwFlags |= STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.StartupInfo.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.StartupInfo.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    // A Windows that knows no shadow stacks refuses to hear of them.
    for (int is_extended = !!startup.lpAttributeList; is_extended >= 0; is_extended--) {
        startup.StartupInfo.cb = is_extended ? sizeof startup : sizeof startup.StartupInfo;
        if (CreateProcessW(path, line, nullptr, nullptr, TRUE,
                           CREATE_SUSPENDED | (is_extended ? EXTENDED_STARTUPINFO_PRESENT : 0),
                           nullptr, nullptr, &startup.StartupInfo, created))
            return true;
    }
    return false;
}

// The program's pipes must see their end when the program closes them.
static void leave_streams_to_program(void)
{
    if (!freopen("NUL", "r", stdin))
        fclose(stdin);
    if (GetStdHandle(STD_OUTPUT_HANDLE) != GetStdHandle(STD_ERROR_HANDLE) &&
        !freopen("NUL", "w", stdout))
        fclose(stdout);
}

bool launch_program(struct session *session, PROCESS_INFORMATION *created, int *exit_status,
                    struct error *err)
{
    struct arena scratch = {};
    struct error unused;
    char **command = session->options->command;
    const wchar_t *path = find_program(&scratch, command[0]);
    const char *resolved = path ? os_resolve_path(&scratch, win32_utf8(&scratch, path)) : nullptr;
    // Planning is slow, and a process that weft was killed beside would stay suspended for ever.
    if (resolved)
        patcher_accept_program(session->patcher, resolved, resolved, &unused);
    bool is_launched = path && create(&scratch, path, command_line(&scratch, command), created);
    if (is_launched) {
        leave_streams_to_program();
    } else if (path) {
        *exit_status = RECORD_CANNOT_RUN;
        error_set_win32(err, "cannot run %s", command[0]);
    } else {
        *exit_status = RECORD_NOT_FOUND;
        error_set(err,
                  strpbrk(command[0], "/\\")
                      ? "%s: not found; check the path, or build the program first"
                      : "%s: not found in this folder or on PATH; give its path",
                  command[0]);
    }
    arena_free(&scratch);
    return is_launched;
}
