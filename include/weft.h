/* weft.h: optional annotations for programs that weft profiles.
 *
 * There is nothing to link. Each call compiles to a no-op instruction, which weft replaces while
 * it records. SPDX-License-Identifier: MIT */
#ifndef WEFT_H
#define WEFT_H

/* Keeps a function out of the profile. Its time goes to its caller; its callees are still seen. */
#define WEFT_NO_PROFILE __attribute__((section(".noprof"), noinline))

enum weft_mark {
    WEFT_MARK_START = 1,
    WEFT_MARK_STOP,
    WEFT_MARK_SNAPSHOT,
    WEFT_MARK_TASK_BEGIN,
    WEFT_MARK_TASK_END,
    WEFT_MARK_FRAME,
    WEFT_MARK_NAME,
    WEFT_MARK_WAIT_BEGIN,
    WEFT_MARK_WAIT_END,
    WEFT_MARK_WAKE,
    WEFT_MARK_FRAME_END,
    WEFT_MARK_THREAD_NAME
};

#define WEFT_INLINE_ static __inline__ __attribute__((always_inline, unused))

WEFT_INLINE_ void weft_mark_(enum weft_mark mark, const void *object, const char *name)
{
#if defined(__x86_64__)
    __asm__ __volatile__(".byte 0x0f, 0x1f, 0x84, 0x00, 0x77, 0x65, 0x66, 0x74"
                         :
                         : "a"((int)mark), "d"(object), "c"(name)
                         : "memory");
#else
    (void)mark, (void)object, (void)name;
#endif
}

/* Opens a snapshot. */
WEFT_INLINE_ void weft_start(void)
{
    weft_mark_(WEFT_MARK_START, 0, 0);
}

/* Closes the snapshot. */
WEFT_INLINE_ void weft_stop(void)
{
    weft_mark_(WEFT_MARK_STOP, 0, 0);
}

/* Closes one snapshot and opens the next at the same instant. */
WEFT_INLINE_ void weft_snapshot(void)
{
    weft_mark_(WEFT_MARK_SNAPSHOT, 0, 0);
}

/* Tasks nest, and follow their fiber. Names are copied, here and below. */
WEFT_INLINE_ void weft_task_begin(const char *name)
{
    weft_mark_(WEFT_MARK_TASK_BEGIN, 0, name);
}

WEFT_INLINE_ void weft_task_end(void)
{
    weft_mark_(WEFT_MARK_TASK_END, 0, 0);
}

/* Ends one frame of that name and begins the next. */
WEFT_INLINE_ void weft_frame(const char *name)
{
    weft_mark_(WEFT_MARK_FRAME, 0, name);
}

/* Names a lock, or any other object that is waited on. */
WEFT_INLINE_ void weft_name(const void *object, const char *name)
{
    weft_mark_(WEFT_MARK_NAME, object, name);
}

/* For home-made locks: bracket the wait, and call weft_wake before releasing the waiter. */
WEFT_INLINE_ void weft_wait_begin(const void *object)
{
    weft_mark_(WEFT_MARK_WAIT_BEGIN, object, 0);
}

WEFT_INLINE_ void weft_wait_end(const void *object)
{
    weft_mark_(WEFT_MARK_WAIT_END, object, 0);
}

WEFT_INLINE_ void weft_wake(const void *object)
{
    weft_mark_(WEFT_MARK_WAKE, object, 0);
}

#endif
