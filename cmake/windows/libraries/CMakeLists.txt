# The parts of each library that weft calls, under the names that they have on Linux.
# tools/build-windows-libraries runs this, with the unpacked source packages in SOURCES.
cmake_minimum_required(VERSION 4.4)
project(weft_windows_libraries C)
set(CMAKE_C_STANDARD 17) # They are older than C23.
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG -w")

# library(NAME PACKAGE FILES glob... HEADERS file... [INCLUDES folder...] [DEFINES macro...])
function(library name package)
    cmake_parse_arguments(its "" "" "FILES;HEADERS;INCLUDES;DEFINES" ${ARGN})
    foreach(list FILES HEADERS INCLUDES)
        list(TRANSFORM its_${list} PREPEND ${SOURCES}/${package}/)
    endforeach()
    file(GLOB files ${its_FILES})
    add_library(${name} STATIC ${files})
    target_include_directories(${name} PRIVATE ${its_INCLUDES})
    target_compile_definitions(${name} PRIVATE ${its_DEFINES})
    install(TARGETS ${name})
    install(FILES ${its_HEADERS} TYPE INCLUDE)
endfunction()

library(zstd libzstd FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c
        HEADERS lib/zstd.h lib/zstd_errors.h DEFINES ZSTD_DISABLE_ASM)
# Its own clock, since winpthread's needs the old C runtime.
library(civetweb civetweb FILES src/civetweb.c HEADERS include/civetweb.h INCLUDES include
        DEFINES NO_SSL NO_CGI NO_FILES WIN_PTHREADS_TIME_H MUST_IMPLEMENT_CLOCK_GETTIME)
library(deflate libdeflate FILES lib/*.c lib/x86/*.c HEADERS libdeflate.h INCLUDES .)
library(mspack libmspack FILES mspack/cabd.c mspack/lzxd.c mspack/mszipd.c mspack/qtmd.c
        mspack/system.c HEADERS mspack/mspack.h INCLUDES mspack
        DEFINES HAVE_INTTYPES_H HAVE_LIMITS_H HAVE_STRING_H)
library(Zydis zydis FILES src/Decoder*.c src/Mnemonic.c src/Register.c src/SharedData.c src/Utils.c
        INCLUDES include src ../zycore-c/include DEFINES ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)
library(iberty libiberty FILES libiberty/*-demangle.c libiberty/safe-ctype.c libiberty/xexit.c
        libiberty/xmalloc.c INCLUDES include DEFINES HAVE_LIMITS_H HAVE_STDLIB_H HAVE_STRING_H)

add_subdirectory(${SOURCES}/xz-utils xz EXCLUDE_FROM_ALL)
add_custom_target(lzma ALL DEPENDS liblzma)
install(FILES $<TARGET_FILE:liblzma> TYPE LIB RENAME liblzma.a)

install(DIRECTORY ${SOURCES}/zydis/include/ ${SOURCES}/zycore-c/include/
        ${SOURCES}/xz-utils/src/liblzma/api/ TYPE INCLUDE)
install(DIRECTORY ${SOURCES}/libiberty/include/ DESTINATION include/libiberty)
install(FILES ${SOURCES}/xxhash/xxhash.h TYPE INCLUDE)
foreach(package civetweb libdeflate libiberty libmspack libzstd xxhash xz-utils zycore-c zydis)
    install(FILES ${SOURCES}/${package}/debian/copyright DESTINATION licenses RENAME ${package}.txt)
endforeach()
