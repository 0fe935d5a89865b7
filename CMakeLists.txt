cmake_minimum_required(VERSION 4.4)
project(weft VERSION 0.1.0 LANGUAGES C ASM)

# The newest mingw-w64 that is packaged is one release behind. clang builds only the fuzzers.
set(oldest_gcc 16)
if(WIN32)
    set(oldest_gcc 15)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS oldest_gcc)
    message(FATAL_ERROR "weft needs GCC ${oldest_gcc} or later, and ${CMAKE_C_COMPILER} is "
                        "${CMAKE_C_COMPILER_VERSION}. Choose another with CC=...")
endif()

option(WEFT_WERROR "Treat warnings as errors" OFF)
option(WEFT_SANITIZE "Build all but the runtime with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

enable_testing()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${WEFT_WERROR}>:-Werror>)
# Structures are hashed, compared and written as bytes.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-fzero-init-padding-bits=all>)
include_directories(src include)

# Settings for code that runs in weft's own process, as opposed to the profiled program.
add_library(weft_hosted INTERFACE)
target_compile_definitions(weft_hosted INTERFACE _GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
if(WEFT_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(weft_hosted INTERFACE ${sanitizers})
    target_link_options(weft_hosted INTERFACE ${sanitizers})
endif()

if(WIN32)
    include(cmake/windows/system.cmake)
else()
    set(WEFT_SYSTEM linux)
    set(WEFT_OTHER_SYSTEM windows)
endif()
include(cmake/layer.cmake)

# Each folder under src/ is a layer, and its CMakeLists.txt names the layers that it may use.
file(GLOB layers CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(layer ${layers})
    get_filename_component(folder ${layer} DIRECTORY)
    add_subdirectory(${folder})
endforeach()

# Each file tests/unit/NAME_test.c is a cmocka program. `cmake --build . -t unit_tests` builds them.
add_custom_target(unit_tests)
list(TRANSFORM layers REPLACE ".*/([a-z]+)/CMakeLists.txt" "weft_\\1")
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${unit_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE cmocka)
    foreach(layer ${layers})
        if(TARGET ${layer})
            target_link_libraries(${name} PRIVATE ${layer})
        endif()
    endforeach()
    add_dependencies(unit_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(synthetic_recording tests/support/synthetic_recording.c)
target_link_libraries(synthetic_recording PRIVATE weft_profile)

include(cmake/fuzz.cmake)
if(WIN32)
    include(cmake/windows/install.cmake)
else()
    include(cmake/install.cmake)
endif()
