// What the recorder knows of the C library and of system calls.
#include "live/hooks.h"
#include "live/linux_syscalls.h"
#include "record/host.h"

const struct host_duty host_duties[] = {
    {"pthread_mutex_lock", LIVE_WAIT_MUTEX, 0},
    {"pthread_mutex_timedlock", LIVE_WAIT_MUTEX, 0},
    {"pthread_mutex_clocklock", LIVE_WAIT_MUTEX, 0},
    {"pthread_rwlock_rdlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_rwlock_wrlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_rwlock_timedrdlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_rwlock_timedwrlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_rwlock_clockrdlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_rwlock_clockwrlock", LIVE_WAIT_RWLOCK, 0},
    {"pthread_cond_wait", LIVE_WAIT_CONDITION, 0},
    {"pthread_cond_timedwait", LIVE_WAIT_CONDITION, 0},
    {"pthread_cond_clockwait", LIVE_WAIT_CONDITION, 0},
    {"sem_wait", LIVE_WAIT_SEMAPHORE, 0},
    {"sem_timedwait", LIVE_WAIT_SEMAPHORE, 0},
    {"sem_clockwait", LIVE_WAIT_SEMAPHORE, 0},
    {"pthread_barrier_wait", LIVE_WAIT_BARRIER, 0},
    {"pthread_join", LIVE_WAIT_JOIN, 0},
    {"pthread_timedjoin_np", LIVE_WAIT_JOIN, 0},
    {"pthread_clockjoin_np", LIVE_WAIT_JOIN, 0},
    {"thrd_join", LIVE_WAIT_JOIN, 0},
    {"pthread_once", LIVE_WAIT_ONCE, 0},
    {"pthread_spin_lock", 0, LIVE_ROLE_SPIN_LOCK},
    {"pthread_spin_unlock", 0, LIVE_ROLE_SPIN_UNLOCK},
    {"pthread_spin_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_mutex_init", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_mutex_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_rwlock_init", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_rwlock_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_cond_init", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_cond_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_barrier_init", 0, LIVE_ROLE_RENEW_OBJECT},
    {"pthread_barrier_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {"sem_init", 0, LIVE_ROLE_RENEW_OBJECT},
    {"sem_destroy", 0, LIVE_ROLE_RENEW_OBJECT},
    {NULL, 0, 0},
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
