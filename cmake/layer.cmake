# weft_layer(NAME [USES layer...] [LIBRARIES library...]) builds the calling folder as weft_NAME,
# but for the folder of the other system.
function(weft_layer name)
    cmake_parse_arguments(layer "" "" "USES;LIBRARIES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/${WEFT_OTHER_SYSTEM}/[^/]+$")
    list(TRANSFORM layer_USES PREPEND weft_)
    add_library(weft_${name} STATIC ${sources})
    target_link_libraries(weft_${name} PUBLIC weft_hosted ${layer_USES} ${layer_LIBRARIES})
endfunction()

# weft_embed(TARGET SYMBOL FILE) gives TARGET the bytes of FILE, from SYMBOL_start to SYMBOL_end.
function(weft_embed target symbol file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.S)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.S.in ${source} @ONLY)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
    target_sources(${target} PRIVATE ${source})
endfunction()
