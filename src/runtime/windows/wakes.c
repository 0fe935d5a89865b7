// Matching each wait with the call that ended it.
#include "runtime/waits.h"
#include "runtime/windows/windows.h"

uint64_t meeting_key(enum meeting meeting, uintptr_t value)
{
    enum { MEETING_SHIFT = 40 };
    // Only handles and addresses are private to a process.
    return meeting == MEET_AT_OBJECT ? wait_key(value, false)
                                     : (uint64_t)meeting << MEETING_SHIFT | (uint32_t)value;
}

void wakes_note(struct thread *thread, enum live_call call, const struct registers *registers)
{
    uintptr_t first = call_argument(registers, 0), second = call_argument(registers, 1);
    switch (call) {
    case LIVE_CALL_SIGNAL:
    case LIVE_CALL_SIGNAL_AND_WAIT:
        wait_wake(thread, meeting_key(MEET_AT_OBJECT, first));
        break;
    case LIVE_CALL_RELEASE_KEY:
        wait_wake(thread, meeting_key(MEET_AT_OBJECT, second));
        break;
    case LIVE_CALL_ALERT:
        wait_wake(thread, meeting_key(MEET_AT_ALERT, first));
        break;
    case LIVE_CALL_ALERT_MANY:
        for (uint32_t i = 0; i < (uint32_t)second; i++)
            wait_wake(thread, meeting_key(MEET_AT_ALERT, ((const uintptr_t *)first)[i]));
        break;
    case LIVE_CALL_POST_TO_WINDOW:
        wait_wake(thread, meeting_key(MEET_AT_WINDOW, first));
        break;
    case LIVE_CALL_POST_TO_THREAD:
        wait_wake(thread, meeting_key(MEET_AT_QUEUE, first));
        break;
    default:
        break;
    }
}

static bool starts_with(struct nt_text text, const char *start)
{
    size_t same = 0;
    while (start[same] && same < text.bytes / sizeof *text.units && text.units[same] == start[same])
        same++;
    return !start[same];
}

static enum live_wait_kind kind_of_handle(uintptr_t handle)
{
    enum { TYPE_INFORMATION = 2 };
    static const struct {
        char type[15];
        uint8_t kind;
    } kinds[] = {
        {"Mutant", LIVE_WAIT_MUTEX},  {"Semaphore", LIVE_WAIT_SEMAPHORE},
        {"Thread", LIVE_WAIT_JOIN},   {"Process", LIVE_WAIT_CHILD},
        {"Job", LIVE_WAIT_CHILD},     {"Timer", LIVE_WAIT_TIMER},
        {"IRTimer", LIVE_WAIT_TIMER}, {"IoCompletion", LIVE_WAIT_COMPLETION_PORT},
        {"File", LIVE_WAIT_READ},
    };
    struct {
        struct nt_text type;
        uint8_t rest[192];
    } facts;
    if (nt_call(LIVE_NtQueryObject, handle, TYPE_INFORMATION, &facts, sizeof facts) >= 0)
        for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
            if (starts_with(facts.type, kinds[i].type))
                return kinds[i].kind;
    return LIVE_WAIT_EVENT;
}

struct wait wakes_wait_for_handle(const struct thread *thread, uintptr_t handle)
{
    if (handle == thread->system.transfer_signal)
        return (struct wait){thread->system.transfer, 0};
    enum live_wait_kind kind = kind_of_handle(handle);
    return (struct wait){wait_object(kind, kind < LIVE_WAIT_SLEEP ? handle : 0),
                         kind == LIVE_WAIT_JOIN
                             ? meeting_key(MEET_AT_THREAD_END, nt_thread_id(handle))
                             : meeting_key(MEET_AT_OBJECT, handle)};
}

static uint64_t key_among(const struct thread *thread, const uintptr_t *handles, uint32_t count)
{
    uint64_t latest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = wakes_wait_for_handle(thread, handles[i]).wake_key;
        if (!latest || wait_last_wake(key) > wait_last_wake(latest))
            latest = key;
    }
    return latest;
}

static uint64_t key_of_many(const struct thread *thread, const struct watched_call *call,
                            uint32_t result)
{
    enum { WAIT_FOR_ALL };
    const uintptr_t *handles = (const uintptr_t *)call->arguments[1];
    uint32_t count = (uint32_t)call->arguments[0], chosen = result & ~(uint32_t)NT_ABANDONED;
    if (call->call == LIVE_CALL_WAIT_FOR_MESSAGE_OR_MANY && result == count)
        return meeting_key(MEET_AT_QUEUE, thread->tid);
    if (chosen >= count)
        return 0;
    return call->call == LIVE_CALL_WAIT_MANY && (uint32_t)call->arguments[2] == WAIT_FOR_ALL
               ? key_among(thread, handles, count)
               : key_among(thread, handles + chosen, 1);
}

uint64_t wakes_find_key(const struct thread *thread, const struct watched_call *call,
                        int32_t result)
{
    switch (call->call) {
    case LIVE_CALL_WAIT_MANY:
    case LIVE_CALL_WAIT_FOR_MESSAGE_OR_MANY:
        return key_of_many(thread, call, (uint32_t)result);
    case LIVE_CALL_GET_MESSAGE: {
        uintptr_t window = result < 0 ? 0 : *(const uintptr_t *)call->arguments[0];
        return window ? meeting_key(MEET_AT_WINDOW, window)
                      : meeting_key(MEET_AT_QUEUE, thread->tid);
    }
    default:
        return result < 0 || result == NT_TIMEOUT ? 0 : thread->stack->wait.wake_key;
    }
}
