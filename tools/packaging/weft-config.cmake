# find_package(weft) gives the target weft::weft, which puts weft.h on the include path.
if(NOT TARGET weft::weft)
    get_filename_component(weft_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
    add_library(weft::weft INTERFACE IMPORTED)
    set_target_properties(weft::weft PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${weft_INCLUDE_DIR}")
endif()
