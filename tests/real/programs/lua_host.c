// Usage: lua_host SCRIPT SCALE
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef REPEATABLE
// Lua hashes addresses and the time. With those fixed, every run makes the very same calls.
static _Alignas(4096) char heap[1 << 28], stack[1 << 20];

time_t time(time_t *result)
{
    return 0;
}

static void *allocate(void *context, void *old, size_t old_size, size_t size)
{
    static size_t used;
    if (size == 0 || size > sizeof heap - used)
        return NULL;
    void *block = heap + used;
    used += (size + 15) & ~(size_t)15;
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}
#define luaL_newstate() lua_newstate(allocate, NULL)
#endif

static char script[4096];
static int scale;

static void *run_script(void *unused)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_pushinteger(lua, scale);
    lua_setglobal(lua, "scale");
    if (luaL_dofile(lua, script)) {
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
        exit(1);
    }
    lua_close(lua);
    return NULL;
}

int main(int argc, char **argv)
{
    snprintf(script, sizeof script, "%s", argv[1]);
    scale = atoi(argv[2]);
#ifdef REPEATABLE
    pthread_t thread;
    pthread_attr_t fixed;
    pthread_attr_init(&fixed);
    pthread_attr_setstack(&fixed, stack, sizeof stack);
    pthread_create(&thread, &fixed, run_script, NULL);
    pthread_join(thread, NULL);
#else
    run_script(NULL);
#endif
}
