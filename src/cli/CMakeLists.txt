file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(weft ${sources})
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(weft PRIVATE
    weft_analysis
    weft_base
    weft_export
    weft_os
    weft_record
    weft_server
    weft_symbols
)
if(WIN32)
    target_sources(weft PRIVATE ${PROJECT_SOURCE_DIR}/cmake/windows/weft.rc)
endif()
