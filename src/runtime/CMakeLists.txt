# The runtime is a flat, position-independent image, which the recorder copies into the program.
# An ELF compiler builds it, whichever system it is for.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(compile_flags
    -O2 -ffreestanding -fPIE -fno-stack-protector -fno-asynchronous-unwind-tables -fcf-protection=none
    # The stubs save no vector registers.
    -mgeneral-regs-only -fno-strict-aliasing -include ${here}/visibility.h)
set(script ${here}/runtime.ld)
set(link_flags -nostdlib -static -Wl,--build-id=none -T ${script})
file(GLOB sources CONFIGURE_DEPENDS *.c ${WEFT_SYSTEM}/*.[cS])
add_library(weft_runtime_image STATIC)

# Embeds the code of an ELF file as the bytes from SYMBOL_start to SYMBOL_end.
function(embed_image symbol elf)
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.bin)
    add_custom_command(OUTPUT ${image} DEPENDS ${elf} COMMAND objcopy -O binary -j .text ${elf} ${image})
    weft_embed(weft_runtime_image ${symbol} ${image})
endfunction()

# The same for a cross build, where CMake's own compiler makes no ELF. Further arguments are flags.
function(cross_build_image symbol)
    set(elf ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.elf)
    file(GLOB headers CONFIGURE_DEPENDS *.h ${WEFT_SYSTEM}/*.h ../live/*.h ../../include/*.h)
    get_directory_property(warnings COMPILE_OPTIONS)
    add_custom_command(OUTPUT ${elf} DEPENDS ${sources} ${headers} ${script} COMMAND_EXPAND_LISTS
        COMMAND cc -std=gnu11 -g "${warnings}" ${compile_flags} ${link_flags} ${ARGN}
                -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${sources} -o ${elf})
    embed_image(${symbol} ${elf})
endfunction()

if(NOT WIN32)
    add_executable(weft_runtime_elf ${sources})
    target_compile_options(weft_runtime_elf PRIVATE ${compile_flags})
    target_link_options(weft_runtime_elf PRIVATE ${link_flags})
    set_target_properties(weft_runtime_elf PROPERTIES LINK_DEPENDS ${script})
    embed_image(runtime_image $<TARGET_FILE:weft_runtime_elf>)
else()
    # Windows keeps nothing below the stack pointer safe.
    cross_build_image(runtime_image -mno-red-zone -DWEFT_WINDOWS)
endif()
