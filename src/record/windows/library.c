// What the recorder knows of the system's libraries.
#include "arch/x86_write.h"
#include "live/windows_calls.h"
#include "live/windows_thread.h"
#include "record/host.h"
#include "record/planning/planned_module.h"

struct hook_system host_hook_system(bool is_32_bit)
{
    int32_t state = (int32_t)LIVE_TEB_STATE(is_32_bit ? 4 : 8);
    return (struct hook_system){is_32_bit ? X86_FS : X86_GS, .arguments = {X86_RCX, X86_RDX},
                                .state = state, .scratch = offsetof(struct live_teb_state, spills)};
}

struct span host_runtime_image(bool is_32_bit)
{
    alignas(16) static const uint8_t image[] = {
#embed "runtime.bin"
    };
    alignas(16) static const uint8_t image32[] = {
#embed "runtime32.bin"
    };
    return is_32_bit ? (struct span){image32, sizeof image32} : (struct span){image, sizeof image};
}

const char host_descriptor_word[] = "handle";

#define CALL(number) .call = (number), .hooks_after_call = (number) >= LIVE_FIRST_RETURNING_CALL

const struct host_duty host_duties[] = {
    {"RtlEnterCriticalSection", .lock_kind = LIVE_WAIT_CRITICAL_SECTION},
    {"RtlAcquireSRWLockExclusive", .lock_kind = LIVE_WAIT_RWLOCK},
    {"RtlAcquireSRWLockShared", .lock_kind = LIVE_WAIT_RWLOCK},
    {"RtlSleepConditionVariableCS", .lock_kind = LIVE_WAIT_CONDITION},
    {"RtlSleepConditionVariableSRW", .lock_kind = LIVE_WAIT_CONDITION},
    {"RtlRunOnceBeginInitialize", .lock_kind = LIVE_WAIT_ONCE},
    {"RtlRunOnceExecuteOnce", .lock_kind = LIVE_WAIT_ONCE},

    {"NtMapViewOfSection", CALL(LIVE_CALL_MAP)},
    {"NtUnmapViewOfSection", CALL(LIVE_CALL_UNMAP)},
    {"NtUnmapViewOfSectionEx", CALL(LIVE_CALL_UNMAP)},
    {"NtCreateUserProcess", CALL(LIVE_CALL_CREATE_PROCESS)},
    {"NtTerminateThread", CALL(LIVE_CALL_END_THREAD)},
    {"NtTerminateProcess", CALL(LIVE_CALL_END_PROCESS)},
    {"NtContinue", CALL(LIVE_CALL_CONTINUE), .ends_every_leap = true},
    {"NtContinueEx", CALL(LIVE_CALL_CONTINUE)},
    {"RtlRestoreContext", CALL(LIVE_CALL_CONTINUE)},
    {"RtlUnwind", CALL(LIVE_CALL_UNWIND)},
    {PLANNED_HANDLER, CALL(LIVE_CALL_HANDLE_EXCEPTION)},
    {"__C_specific_handler", CALL(LIVE_CALL_HANDLE_EXCEPTION)},
    {"__CxxFrameHandler3", CALL(LIVE_CALL_HANDLE_EXCEPTION)},
    {"__CxxFrameHandler4", CALL(LIVE_CALL_HANDLE_EXCEPTION)},
    {"NtCallbackReturn", CALL(LIVE_CALL_END_CALLBACK)},
    {"DeleteFiber", CALL(LIVE_CALL_DELETE_FIBER)},
    {"GetEnvironmentVariableA", CALL(LIVE_CALL_READ_VARIABLE)},
    {"GetEnvironmentVariableW", CALL(LIVE_CALL_READ_WIDE_VARIABLE)},

    {"NtClose", CALL(LIVE_CALL_RENEW_OBJECT)},
    {"RtlDeleteCriticalSection", CALL(LIVE_CALL_RENEW_OBJECT)},
    {"RtlInitializeSRWLock", CALL(LIVE_CALL_RENEW_OBJECT)},
    {"RtlInitializeConditionVariable", CALL(LIVE_CALL_RENEW_OBJECT)},
    {"RtlWaitOnAddress", CALL(LIVE_CALL_NOTE_ADDRESS)},

    {"NtSetEvent", CALL(LIVE_CALL_SIGNAL)},
    {"NtPulseEvent", CALL(LIVE_CALL_SIGNAL)},
    {"NtReleaseMutant", CALL(LIVE_CALL_SIGNAL)},
    {"NtReleaseSemaphore", CALL(LIVE_CALL_SIGNAL)},
    {"NtSetIoCompletion", CALL(LIVE_CALL_SIGNAL)},
    {"NtSetIoCompletionEx", CALL(LIVE_CALL_SIGNAL)},
    {"NtReleaseKeyedEvent", CALL(LIVE_CALL_RELEASE_KEY)},
    {"NtAlertThreadByThreadId", CALL(LIVE_CALL_ALERT)},
    {"NtAlertThreadByThreadIdEx", CALL(LIVE_CALL_ALERT)},
    {"NtAlertMultipleThreadByThreadId", CALL(LIVE_CALL_ALERT_MANY)},
    {"NtUserPostMessage", CALL(LIVE_CALL_POST_TO_WINDOW)},
    {"NtUserPostThreadMessage", CALL(LIVE_CALL_POST_TO_THREAD)},

    {"NtWaitForSingleObject", CALL(LIVE_CALL_WAIT)},
    {"NtWaitForMultipleObjects", CALL(LIVE_CALL_WAIT_MANY)},
    {"NtRemoveIoCompletion", CALL(LIVE_CALL_TAKE_COMPLETION)},
    {"NtRemoveIoCompletionEx", CALL(LIVE_CALL_TAKE_COMPLETIONS)},
    {"NtSignalAndWaitForSingleObject", CALL(LIVE_CALL_SIGNAL_AND_WAIT)},
    {"NtWaitForAlertByThreadId", CALL(LIVE_CALL_WAIT_FOR_ALERT)},
    {"NtWaitForKeyedEvent", CALL(LIVE_CALL_WAIT_FOR_KEY)},
    {"NtWaitForWorkViaWorkerFactory", CALL(LIVE_CALL_WAIT_FOR_WORK)},
    {"NtDelayExecution", CALL(LIVE_CALL_SLEEP)},
    {"NtReadFile", CALL(LIVE_CALL_READ)},
    {"NtWriteFile", CALL(LIVE_CALL_WRITE)},
    {"NtDeviceIoControlFile", CALL(LIVE_CALL_CONTROL_DEVICE)},
    {"NtFsControlFile", CALL(LIVE_CALL_CONTROL_DEVICE)},
    {"NtLockFile", CALL(LIVE_CALL_LOCK_FILE)},
    {"NtFlushBuffersFile", CALL(LIVE_CALL_FLUSH)},
    {"NtAlpcSendWaitReceivePort", CALL(LIVE_CALL_ASK_PORT)},
    {"NtUserGetMessage", CALL(LIVE_CALL_GET_MESSAGE)},
    {"NtUserWaitMessage", CALL(LIVE_CALL_WAIT_FOR_MESSAGE)},
    {"NtUserMsgWaitForMultipleObjectsEx", CALL(LIVE_CALL_WAIT_FOR_MESSAGE_OR_MANY)},
    {},
};

// System calls are made through functions here, and their numbers change from build to build.
bool host_hooks_before_syscall(int32_t)
{
    return false;
}

bool host_hooks_after_syscall(int32_t)
{
    return false;
}
