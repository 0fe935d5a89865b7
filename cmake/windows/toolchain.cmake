set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# The Universal C Runtime is part of Windows 10. Unlike mingw's default, it knows C99 and UTF-8.
set(CMAKE_C_FLAGS_INIT "-D_UCRT -D__MSVCRT_VERSION__=0xE00 -D__USE_MINGW_ANSI_STDIO=0")
string(APPEND CMAKE_C_FLAGS_INIT " -D_WIN32_WINNT=0x0A00")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -specs=${CMAKE_CURRENT_LIST_DIR}/ucrt.specs")
