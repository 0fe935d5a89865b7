// Each line on stdin makes the window hold a lock while its workers queue for it.
#include "windows/windows_tiny.h"

enum { WORKERS = 3, WM_ORDER = WM_USER };

CRITICAL_SECTION scene;
static HANDLE work, done;

LEAF(render)

NOINLINE void draw(void)
{
    EnterCriticalSection(&scene);
    render();
    LeaveCriticalSection(&scene);
    TOUCH();
}

NOINLINE DWORD WINAPI worker(void *unused)
{
    while (WaitForSingleObject(work, INFINITE) == WAIT_OBJECT_0) {
        draw();
        ReleaseSemaphore(done, 1, NULL);
    }
    return 0;
}

NOINLINE void update_scene(void)
{
    EnterCriticalSection(&scene);
    ReleaseSemaphore(work, WORKERS, NULL);
    while (scene.LockCount < WORKERS && scene.LockCount > -4 * WORKERS)
        Sleep(1);
    Sleep(50);
    LeaveCriticalSection(&scene);
    for (int i = 0; i < WORKERS; i++)
        WaitForSingleObject(done, INFINITE);
}

NOINLINE LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second)
{
    if (message == WM_DESTROY)
        PostQuitMessage(0);
    if (message != WM_ORDER)
        return DefWindowProcA(window, message, first, second);
    update_scene();
    puts("done");
    return fflush(stdout);
}

NOINLINE DWORD WINAPI reader(void *window)
{
    for (char line[16]; fgets(line, sizeof line, stdin);)
        PostMessageA(window, WM_ORDER, 0, 0);
    return !PostMessageA(window, WM_CLOSE, 0, 0);
}

int WINAPI WinMain(HINSTANCE instance, HINSTANCE previous, char *line, int show)
{
    InitializeCriticalSection(&scene);
    work = CreateSemaphoreA(NULL, 0, WORKERS, NULL);
    done = CreateSemaphoreA(NULL, 0, WORKERS, NULL);
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = on_message, .lpszClassName = "scene"});
    HWND window = CreateWindowA("scene", "Scene", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0, 200, 200,
                                NULL, NULL, instance, NULL);
    CHECK(window);
    for (int i = 0; i < WORKERS; i++)
        start_thread(worker, NULL);
    start_thread(reader, window);
    for (MSG message; GetMessageA(&message, NULL, 0, 0) > 0;)
        DispatchMessageA(&message);
    return 0;
}
