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
