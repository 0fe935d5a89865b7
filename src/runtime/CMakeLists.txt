# The runtime is a flat, position-independent image, which the recorder copies into the program.
file(GLOB sources CONFIGURE_DEPENDS *.c linux/*.c linux/*.S)
add_executable(weft_runtime_elf ${sources})
target_compile_options(weft_runtime_elf PRIVATE
    -O2 -ffreestanding -fPIE -fno-stack-protector -fno-asynchronous-unwind-tables -fcf-protection=none
    # The stubs save no vector registers.
    -mgeneral-regs-only -fno-strict-aliasing
    $<$<COMPILE_LANGUAGE:C>:-include ${CMAKE_CURRENT_SOURCE_DIR}/visibility.h>)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/linux/runtime.ld)
target_link_options(weft_runtime_elf PRIVATE -nostdlib -static -Wl,--build-id=none -T ${script})
set_target_properties(weft_runtime_elf PROPERTIES LINK_DEPENDS ${script})

set(image ${CMAKE_CURRENT_BINARY_DIR}/runtime.bin)
add_custom_command(OUTPUT ${image} DEPENDS weft_runtime_elf
    COMMAND ${CMAKE_OBJCOPY} -O binary -j .text $<TARGET_FILE:weft_runtime_elf> ${image})
add_library(weft_runtime_image STATIC ${image})
weft_embed(weft_runtime_image runtime_image ${image})
