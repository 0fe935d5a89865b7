// Annotated for VTune, with Intel's own header and static library.
#include "tiny.h"
#include <ittnotify.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#define NAMED(function, text) function##W(L##text)
#define pause_ms Sleep
#else
#include <unistd.h>
#define NAMED(function, text) function(text)
#define pause_ms(ms) usleep(1000 * (ms))
#endif

LEAF(boot)
LEAF(draw)
LEAF(shut_down)

int main(void)
{
    static int gate;
    __itt_domain *game = NAMED(__itt_domain_create, "game");
    __itt_string_handle *physics = NAMED(__itt_string_handle_create, "physics");
    NAMED(__itt_thread_set_name, "renderer");
    boot();
    __itt_resume();
    for (int frame = 0; frame < 3; frame++) {
        __itt_frame_begin_v3(game, NULL);
        __itt_task_begin(game, __itt_null, __itt_null, physics);
        draw();
        __itt_task_end(game);
        draw();
        __itt_frame_end_v3(game, NULL);
    }
    __itt_sync_create(&gate, "spin", "gate", 0);
    __itt_sync_prepare(&gate);
    pause_ms(20);
    __itt_sync_acquired(&gate);
    __itt_pause();
    shut_down();
    return 0;
}
