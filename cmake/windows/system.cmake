enable_language(RC)
set(WEFT_SYSTEM windows)
set(WEFT_OTHER_SYSTEM linux)

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/build-windows-libraries
                OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${CMAKE_CURRENT_LIST_DIR}/libraries/CMakeLists.txt)
set(WEFT_WINDOWS_LIBRARIES ${libraries})
include_directories(SYSTEM ${libraries}/include)
link_directories(${libraries}/lib)
add_compile_definitions(WIN32_LEAN_AND_MEAN NOGDI NOMINMAX
                        LZMA_API_STATIC ZYCORE_STATIC_BUILD ZYDIS_STATIC_BUILD)

# Stacks are as large as on Linux.
add_link_options(-Wl,--stack,0x800000)
string(APPEND CMAKE_C_STANDARD_LIBRARIES " -lws2_32 -lntdll")
