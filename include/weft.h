/* weft.h: optional annotations for programs that weft profiles.
 *
 * There is nothing to link. Each call compiles to a no-op instruction, which weft replaces while
 * it records. SPDX-License-Identifier: MIT */
#ifndef WEFT_H
#define WEFT_H

/* Keeps a function out of the profile. Its time goes to its caller; its callees are still seen. */
#if defined(__GNUC__) || defined(__clang__)
#define WEFT_NO_PROFILE __attribute__((section(".noprof"), noinline))
#else
#define WEFT_NO_PROFILE __declspec(code_seg(".noprof")) __declspec(noinline)
#endif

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

#if defined(__GNUC__) || defined(__clang__)

#define WEFT_INLINE_ static __inline__ __attribute__((always_inline, unused))

WEFT_INLINE_ void weft_mark_(enum weft_mark mark, const void *object, const char *name)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ __volatile__(".byte 0x0f, 0x1f, 0x84, 0x00, 0x77, 0x65, 0x66, 0x74"
                         :
                         : "a"((int)mark), "d"(object), "c"(name)
                         : "memory");
#else
    (void)mark, (void)object, (void)name;
#endif
}

#else /* Microsoft's compiler has no inline assembly for x64, so the no-op is a function of bytes. \
       */

#define WEFT_INLINE_ static __inline

#if (defined(_M_X64) && !defined(_M_ARM64EC)) || defined(_M_IX86)
#pragma section(".text$weft", read, execute)
__declspec(allocate(".text$weft"))
__declspec(align(16)) static const unsigned char weft_code_[16] = {
#ifdef _M_X64
    0x44, 0x89, 0xc0, /* mov eax, r8d */
    0x0f, 0x1f, 0x84, 0x00, 0x77, 0x65, 0x66,
    0x74, 0xc3, 0xcc, 0xcc, 0xcc, 0xcc
#else
    0x8b, 0x44, 0x24, 0x04, /* mov eax, [esp + 4] */
    0x0f, 0x1f, 0x84, 0x00, 0x77, 0x65, 0x66,
    0x74, 0xc2, 0x04, 0x00, 0xcc
#endif
};

/* Control Flow Guard does not know the bytes as a function. */
WEFT_INLINE_ __declspec(guard(nocf)) void weft_mark_(enum weft_mark mark, const void *object,
                                                     const char *name)
{
    union {
        const unsigned char *bytes;
        void(__fastcall *call)(const char *, const void *, int);
    } code;
    code.bytes = weft_code_;
    code.call(name, object, (int)mark);
}
#else
#define weft_mark_(mark, object, name) ((void)(mark), (void)(object), (void)(name))
#endif

#endif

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
