weft_layer(arch USES base LIBRARIES Zydis)

# A cached plan is good only for the code that made it.
file(GLOB planner_sources CONFIGURE_DEPENDS *.[ch] ../record/planning/*.[ch]
     ../binary/call_frames.c ../binary/elf_relocations.c ../binary/pe_*.c)
list(FILTER planner_sources EXCLUDE REGEX "x86_hook")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${planner_sources})
foreach(source ${planner_sources})
    file(MD5 ${source} file_hash)
    string(MD5 planner_hash "${planner_hash}${file_hash}")
endforeach()
set_source_files_properties(plan.c PROPERTIES
                            COMPILE_DEFINITIONS PLANNER_SOURCE_HASH="${planner_hash}")
