#include "runtime/marks.h"

#include "runtime/adapters.h"
#include "runtime/gate.h"
#include "runtime/recorder.h"
#include "runtime/tasks.h"
#include "runtime/timing.h"
#include "runtime/waits.h"

#include <weft.h>

static bool begin_wait_at(struct thread *thread, enum live_wait_kind kind, uint64_t address)
{
    return wait_begin(thread, (struct wait){wait_object(kind, address), wait_key(address, false)});
}

static void cut(struct thread *thread, enum live_cut_reason reason)
{
    recorder_cut(thread, (struct live_cut){.reason = reason}, true);
}

void marks_handle(struct thread *thread, const struct registers *registers)
{
    uint64_t object = registers->rdx;
    const char *name = (const char *)registers->rcx;
    enum weft_mark mark = (uint32_t)registers->rax;
    switch (mark) {
    case WEFT_MARK_START:
        cut(thread, LIVE_CUT_PROGRAM_START);
        break;
    case WEFT_MARK_STOP:
        cut(thread, LIVE_CUT_STOP);
        break;
    case WEFT_MARK_SNAPSHOT:
        cut(thread, LIVE_CUT_SNAPSHOT);
        break;
    case WEFT_MARK_TASK_BEGIN:
        task_begin(thread, label_of(name));
        break;
    case WEFT_MARK_TASK_END:
        task_end(thread);
        break;
    case WEFT_MARK_FRAME:
    case WEFT_MARK_FRAME_END:
        frame_mark(thread, label_of(name), mark == WEFT_MARK_FRAME);
        break;
    case WEFT_MARK_NAME:
        bank_event(thread, LIVE_EVENT_OBJECT_NAME, label_of(name))->object =
            wait_object(LIVE_WAIT_NONE, object);
        break;
    case WEFT_MARK_THREAD_NAME:
        bank_event(thread, LIVE_EVENT_THREAD_NAME, label_of(name));
        break;
    case WEFT_MARK_WAIT_BEGIN:
        begin_wait_at(thread, LIVE_WAIT_CUSTOM, object);
        break;
    case WEFT_MARK_WAIT_END:
        if (thread->stack->wait.object.address == object)
            wait_end(thread, WAIT_WOKEN);
        break;
    case WEFT_MARK_WAKE:
        wait_wake(thread, wait_key(object, false));
        break;
    default:
        adapters_handle_mark(thread, (enum live_mark)mark, object, name);
        break;
    }
}

void marks_handle_role(struct thread *thread, enum live_role role,
                       const struct registers *registers)
{
    uint64_t object = registers->rdi;
    switch (role) {
    case LIVE_ROLE_GATE:
        gate_hold(thread);
        break;
    case LIVE_ROLE_RENEW_OBJECT:
        wait_renew_object(object);
        break;
    case LIVE_ROLE_SPIN_LOCK:
        if (begin_wait_at(thread, LIVE_WAIT_SPIN_LOCK, object)) {
            thread->next_frame_flags |= FRAME_ENDS_WAIT;
            thread_see_next_hook(thread);
        }
        break;
    case LIVE_ROLE_SPIN_UNLOCK:
        wait_wake(thread, wait_key(object, false));
        break;
    case LIVE_ROLE_READ_VARIABLE:
        adapters_watch_variable(thread, (const char *)object, object);
        break;
    case LIVE_ROLE_NONE:
        break;
    }
}
