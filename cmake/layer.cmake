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
