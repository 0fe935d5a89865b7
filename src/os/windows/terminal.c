#include "os/terminal.h"

#include "base/span.h"

#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <windows.h>

static HANDLE handle_of(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

// The manifest has made arguments, the environment and file names UTF-8. In a UTF-8 locale the C
// runtime converts what a text stream writes to a console, so its code page can stay as it is.
void os_prepare_text(void)
{
    setlocale(LC_CTYPE, ".UTF8");
    FILE *const streams[] = {stdin, stdout, stderr};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        DWORD mode;
        if (_fileno(streams[i]) >= 0 && !GetConsoleMode(handle_of(streams[i]), &mode))
            _setmode(_fileno(streams[i]), _O_BINARY);
    }
}

struct os_terminal os_terminal_of(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    if (_fileno(stream) < 0 || !GetConsoleMode(handle_of(stream), &mode) ||
        !GetConsoleScreenBufferInfo(handle_of(stream), &screen))
        return (struct os_terminal){}; // Shells read a pipe in whatever code page they please.
    return (struct os_terminal){
        .is_terminal = SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING),
        .is_utf8 = true,
        .columns = (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1),
    };
}

unsigned os_character_width(uint32_t character)
{
    // Windows has no wcwidth. These blocks hold the wide scripts and the pictographs.
    static const uint32_t wide[][2] = {
        {0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},
        {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD},
    };
    WORD type;
    if (character > 0x2FF && character <= 0xFFFF &&
        GetStringTypeW(CT_CTYPE3, &(wchar_t){(wchar_t)character}, 1, &type) && type & C3_NONSPACING)
        return 0;
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (character >= wide[i][0] && character <= wide[i][1])
            return 2;
    return 1;
}
