#include "os/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

void os_prepare_text(void)
{
    setlocale(LC_CTYPE, "");
}

struct os_terminal os_terminal_of(FILE *stream)
{
    struct winsize size = {};
    return (struct os_terminal){
        .is_terminal = isatty(fileno(stream)),
        .is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
        .columns = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0,
    };
}

unsigned os_character_width(uint32_t character)
{
    int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : (unsigned)width;
}
