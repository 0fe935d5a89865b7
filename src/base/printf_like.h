#pragma once

// Has the compiler check calls. For Windows, gcc takes plain "printf" for a dialect without %zu.
#ifdef __clang__
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#endif
