# The runtime is a flat, position-independent image, which the recorder copies into the program.
# An ELF compiler builds it, whichever system it is for.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(compile_flags
    -O2 -ffreestanding -fPIE -fno-stack-protector -fno-asynchronous-unwind-tables -fcf-protection=none
    # The stubs save no vector registers.
    -mgeneral-regs-only -fno-strict-aliasing -include ${here}/visibility.h)
set(script ${here}/runtime.ld)
set(link_flags -nostdlib -static -Wl,--build-id=none,--no-warn-rwx-segments -T ${script})
file(GLOB sources CONFIGURE_DEPENDS *.c ${WEFT_SYSTEM}/*.[cS])

# Whatever uses this may `#embed "NAME.bin"`.
add_library(weft_runtime_image INTERFACE)
target_compile_options(weft_runtime_image INTERFACE --embed-dir=${CMAKE_CURRENT_BINARY_DIR})

function(extract_image name elf)
    add_custom_command(OUTPUT ${name}.bin DEPENDS ${elf}
                       COMMAND objcopy -O binary -j .text ${elf} ${name}.bin)
    add_custom_target(${name}_image DEPENDS ${name}.bin)
    add_dependencies(weft_runtime_image ${name}_image)
endfunction()

# For a cross build, where CMake's own compiler makes no ELF. Further arguments are flags.
function(cross_build_image name)
    set(elf ${CMAKE_CURRENT_BINARY_DIR}/${name}.elf)
    file(GLOB headers CONFIGURE_DEPENDS *.h ${WEFT_SYSTEM}/*.h ../live/*.h ../../include/*.h)
    get_directory_property(warnings COMPILE_OPTIONS)
    list(FILTER warnings INCLUDE REGEX "-W")
    add_custom_command(OUTPUT ${elf} DEPENDS ${sources} ${headers} ${script} COMMAND_EXPAND_LISTS
        COMMAND cc -std=gnu23 -g "${warnings}" ${compile_flags} ${link_flags} ${ARGN}
                -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${sources} -o ${elf})
    extract_image(${name} ${elf})
endfunction()

if(NOT WIN32)
    add_executable(weft_runtime_elf ${sources})
    target_compile_options(weft_runtime_elf PRIVATE ${compile_flags})
    target_link_options(weft_runtime_elf PRIVATE ${link_flags})
    set_target_properties(weft_runtime_elf PROPERTIES LINK_DEPENDS ${script})
    extract_image(runtime $<TARGET_FILE:weft_runtime_elf>)
else()
    # Windows keeps nothing below the stack pointer safe. The unwind data relies on r15.
    cross_build_image(runtime -mno-red-zone -ffixed-r15 -DWEFT_WINDOWS)
    # Shared structures are laid out as in 64-bit code, and their addresses are 64 bits wide.
    cross_build_image(runtime32 -m32 -march=i686 -mregparm=3 -malign-double -DWEFT_WINDOWS
                      -mpreferred-stack-boundary=2 -Wno-int-to-pointer-cast)
endif()
