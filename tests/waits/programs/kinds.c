// Usage: kinds KIND. See blocker.h.
#include "blocker.h"

#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define ACTION(name, ...)                                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

pthread_mutex_t the_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t the_rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t the_condition = PTHREAD_COND_INITIALIZER;
pthread_spinlock_t the_spinlock;
pthread_barrier_t the_barrier;
sem_t the_semaphore;
_Atomic int the_word;
static pthread_t helper;
static pthread_mutex_t *on_heap;
static int ends[2], listener;
static pid_t child;
static char byte;

static struct timespec *distant(void)
{
    static struct timespec when;
    when.tv_sec = time(NULL) + 1000;
    return &when;
}

static void *helper_main(void *unused)
{
    sem_wait(&the_semaphore);
    return NULL;
}

static void connect_to_listener(void)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    getsockname(listener, (struct sockaddr *)&address, &size);
    CHECK(connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, size) == 0);
}

static void interrupted(int number)
{
}

// clang-format off
ACTION(lock, pthread_mutex_lock(&the_mutex))
ACTION(timed_lock, pthread_mutex_timedlock(&the_mutex, distant()))
ACTION(unlock, pthread_mutex_unlock(&the_mutex))
ACTION(lock_inheriting, pthread_mutexattr_t how; pthread_mutexattr_init(&how);
       pthread_mutexattr_setprotocol(&how, PTHREAD_PRIO_INHERIT);
       pthread_mutex_init(&the_mutex, &how); lock())
ACTION(heap_lock, pthread_mutex_lock(on_heap))
ACTION(heap_unlock, pthread_mutex_unlock(on_heap))
ACTION(make_unnamed, on_heap = calloc(1, sizeof *on_heap); heap_lock())
ACTION(make_named, make_unnamed(); weft_name(on_heap, "job queue"))
ACTION(read_lock, pthread_rwlock_rdlock(&the_rwlock))
ACTION(write_lock, pthread_rwlock_wrlock(&the_rwlock))
ACTION(rw_unlock, pthread_rwlock_unlock(&the_rwlock))
ACTION(spin_lock, pthread_spin_lock(&the_spinlock))
ACTION(make_spin, pthread_spin_init(&the_spinlock, 0); spin_lock())
ACTION(spin_unlock, pthread_spin_unlock(&the_spinlock))
ACTION(await, lock(); pthread_cond_wait(&the_condition, &the_mutex))
ACTION(timed_await, lock(); pthread_cond_timedwait(&the_condition, &the_mutex, distant()))
ACTION(notify, pthread_cond_signal(&the_condition))
ACTION(notify_all, pthread_cond_broadcast(&the_condition))
ACTION(make_semaphore, sem_init(&the_semaphore, 0, 0))
ACTION(take, sem_wait(&the_semaphore))
ACTION(post, sem_post(&the_semaphore))
ACTION(make_barrier, pthread_barrier_init(&the_barrier, NULL, 2))
ACTION(meet, pthread_barrier_wait(&the_barrier))
ACTION(make_helper, make_semaphore(); helper = start_thread(helper_main, NULL))
ACTION(join, join_thread(helper))
ACTION(futex_wait, syscall(SYS_futex, &the_word, FUTEX_WAIT_PRIVATE, 0, NULL))
ACTION(futex_wake, syscall(SYS_futex, &the_word, FUTEX_WAKE_PRIVATE, 1))
ACTION(own_wait, weft_wait_begin(&the_word); while (!the_word) {} weft_wait_end(&the_word))
ACTION(own_wake, weft_wake(&the_word); the_word = 1)
ACTION(make_pipe, CHECK(pipe(ends) == 0))
ACTION(make_sockets, socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
ACTION(feed, CHECK(write(ends[1], &byte, 1) == 1))
ACTION(reading, CHECK(read(ends[0], &byte, 1) == 1))
ACTION(receiving, recv(ends[0], &byte, 1, 0))
ACTION(polling, poll(&(struct pollfd){ends[0], POLLIN}, 1, -1))
ACTION(selecting, fd_set set; FD_ZERO(&set); FD_SET(ends[0], &set);
       select(ends[0] + 1, &set, NULL, NULL, NULL))
ACTION(epolling, int set = epoll_create1(0); struct epoll_event event = {EPOLLIN};
       epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event); epoll_wait(set, &event, 1, -1))
ACTION(make_listener, listener = socket(AF_UNIX, SOCK_STREAM, 0);
       CHECK(bind(listener, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t)) == 0);
       listen(listener, 1))
ACTION(accepting, accept(listener, NULL, NULL))
ACTION(make_child, make_pipe(); if (!(child = fork())) { reading(); _exit(0); })
ACTION(reaping, waitpid(child, NULL, 0))
ACTION(sleeping, helper = pthread_self(); signal(SIGUSR1, interrupted); sleep(1000))
ACTION(rouse, pthread_kill(helper, SIGUSR1))

static const struct kind kinds[] = {
    {"mutex", lock, lock, unlock},
    {"timed-mutex", lock, timed_lock, unlock},
    {"inheriting-mutex", lock_inheriting, lock, unlock},
    {"named", make_named, heap_lock, heap_unlock},
    {"unnamed", make_unnamed, heap_lock, heap_unlock},
    {"reader", write_lock, read_lock, rw_unlock},
    {"writer", read_lock, write_lock, rw_unlock},
    {"spinlock", make_spin, spin_lock, spin_unlock},
    {"condition", nothing, await, notify},
    {"broadcast", nothing, timed_await, notify_all},
    {"semaphore", make_semaphore, take, post},
    {"barrier", make_barrier, meet, meet},
    {"join", make_helper, join, post},
    {"futex", nothing, futex_wait, futex_wake},
    {"home-made", nothing, own_wait, own_wake},
    {"read", make_pipe, reading, feed},
    {"recv", make_sockets, receiving, feed},
    {"poll", make_pipe, polling, feed},
    {"select", make_pipe, selecting, feed},
    {"epoll", make_pipe, epolling, feed},
    {"accept", make_listener, accepting, connect_to_listener},
    {"child", make_child, reaping, feed},
    {"sleep", nothing, sleeping, rouse},
};
// clang-format on

int main(int argc, char **argv)
{
    run_kind(kinds, argv[1]);
}
