# With clang and -DWEFT_FUZZ=ON, each file tests/fuzz/NAME_fuzzer.c is a libFuzzer program. It is
# linked with the layers whose headers it includes. `cmake --build . -t fuzzers` builds them.
option(WEFT_FUZZ "Build for fuzzing" OFF)
if(WEFT_FUZZ)
    set(checks -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(weft_hosted INTERFACE -O1 -gline-tables-only -fsanitize=fuzzer-no-link
                           ${checks})
    target_link_options(weft_hosted INTERFACE -fsanitize=fuzzer ${checks})
endif()

add_custom_target(fuzzers)
file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.c)
foreach(source ${fuzzer_sources})
    get_filename_component(name ${source} NAME_WE)
    file(STRINGS ${source} used REGEX "^#include \"[a-z]+/")
    list(TRANSFORM used REPLACE "^#include \"([a-z]+)/.*" "weft_\\1")
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE ${used})
    add_dependencies(fuzzers ${name})
endforeach()
