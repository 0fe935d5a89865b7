// What the recorder knows of the C library and of system calls.
#include "arch/x86_write.h"
#include "live/hooks.h"
#include "live/linux/syscalls.h"
#include "record/host.h"

struct hook_system host_hook_system(bool)
{
    return (struct hook_system){X86_GS, .arguments = {X86_RDI, X86_RSI}};
}

struct span host_runtime_image(bool is_32_bit)
{
    alignas(16) static const uint8_t image[] = {
#embed "runtime.bin"
    };
    (void)is_32_bit;
    return (struct span){image, sizeof image};
}

const char host_descriptor_word[] = "descriptor";

const struct host_duty host_duties[] = {
    {"pthread_mutex_lock", .lock_kind = LIVE_WAIT_MUTEX},
    {"pthread_mutex_timedlock", .lock_kind = LIVE_WAIT_MUTEX},
    {"pthread_mutex_clocklock", .lock_kind = LIVE_WAIT_MUTEX},
    {"pthread_rwlock_rdlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_rwlock_wrlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_rwlock_timedrdlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_rwlock_timedwrlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_rwlock_clockrdlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_rwlock_clockwrlock", .lock_kind = LIVE_WAIT_RWLOCK},
    {"pthread_cond_wait", .lock_kind = LIVE_WAIT_CONDITION},
    {"pthread_cond_timedwait", .lock_kind = LIVE_WAIT_CONDITION},
    {"pthread_cond_clockwait", .lock_kind = LIVE_WAIT_CONDITION},
    {"sem_wait", .lock_kind = LIVE_WAIT_SEMAPHORE},
    {"sem_timedwait", .lock_kind = LIVE_WAIT_SEMAPHORE},
    {"sem_clockwait", .lock_kind = LIVE_WAIT_SEMAPHORE},
    {"pthread_barrier_wait", .lock_kind = LIVE_WAIT_BARRIER},
    {"pthread_join", .lock_kind = LIVE_WAIT_JOIN},
    {"pthread_timedjoin_np", .lock_kind = LIVE_WAIT_JOIN},
    {"pthread_clockjoin_np", .lock_kind = LIVE_WAIT_JOIN},
    {"thrd_join", .lock_kind = LIVE_WAIT_JOIN},
    {"pthread_once", .lock_kind = LIVE_WAIT_ONCE},
    {"pthread_spin_lock", .role = LIVE_ROLE_SPIN_LOCK},
    {"pthread_spin_unlock", .role = LIVE_ROLE_SPIN_UNLOCK},
    {"pthread_spin_init", .role = LIVE_ROLE_SPIN_UNLOCK}, // In glibc they are one function.
    {"pthread_spin_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_mutex_init", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_mutex_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_rwlock_init", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_rwlock_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_cond_init", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_cond_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_barrier_init", .role = LIVE_ROLE_RENEW_OBJECT},
    {"pthread_barrier_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"sem_init", .role = LIVE_ROLE_RENEW_OBJECT},
    {"sem_destroy", .role = LIVE_ROLE_RENEW_OBJECT},
    {"getenv", .role = LIVE_ROLE_READ_VARIABLE},
    {},
};

uint32_t host_lock_holder(struct host_process *process, struct live_object object)
{
    // Where glibc keeps __owner, __cur_writer and a thread's tid.
    static const uint16_t offsets[LIVE_WAIT_KINDS] = {
        [LIVE_WAIT_MUTEX] = 8, [LIVE_WAIT_RWLOCK] = 24, [LIVE_WAIT_JOIN] = 720};
    uint32_t tid;
    return offsets[object.kind] && host_process_read(process, object.address + offsets[object.kind],
                                                     &tid, sizeof tid)
               ? tid
               : 0;
}

bool host_hooks_before_syscall(int32_t number)
{
    return number < 0 || live_syscall_action((uint64_t)number) != LIVE_SYSCALL_IGNORED;
}

bool host_hooks_after_syscall(int32_t number)
{
    return host_hooks_before_syscall(number) &&
           live_syscall_action((uint64_t)number) < LIVE_SYSCALL_SIGRETURN;
}
