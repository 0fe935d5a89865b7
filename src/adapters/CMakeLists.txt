# Libraries that the profiled program loads. They sit beside weft in the build folder and on
# Windows, and are never built with sanitizers, which the program would have to have too.
function(weft_adapter name)
    file(GLOB sources CONFIGURE_DEPENDS *.c ${name}/*.c)
    add_library(weft-${name} SHARED ${sources})
    set_target_properties(weft-${name} PROPERTIES C_VISIBILITY_PRESET hidden
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    if(WIN32)
        set_target_properties(weft-${name} PROPERTIES PREFIX "")
        target_link_options(weft-${name} PRIVATE -static -Wl,--kill-at)
    endif()
    install(TARGETS weft-${name} LIBRARY DESTINATION lib/weft RUNTIME DESTINATION bin)
endfunction()

weft_adapter(itt)
weft_adapter(dotnet)

# The 64-bit compiler builds this too, against the import libraries of Debian's 32-bit mingw-w64.
if(WIN32)
    file(GLOB sources CONFIGURE_DEPENDS *.c itt/*.c)
    add_library(weft-itt32 SHARED ${sources})
    target_compile_options(weft-itt32 PRIVATE -m32 -march=i686 -malign-double -mno-stack-arg-probe)
    target_link_options(weft-itt32 PRIVATE -m32 -nostdlib -Wl,-mi386pe,--entry=0)
    target_link_directories(weft-itt32 PRIVATE /usr/i686-w64-mingw32/lib)
    target_link_libraries(weft-itt32 PRIVATE msvcrt)
    set_target_properties(weft-itt32 PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    install(TARGETS weft-itt32 RUNTIME DESTINATION bin)
endif()
