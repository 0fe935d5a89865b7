include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/tools/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

# The man page is made from `weft --help`, so it needs a weft that runs on this machine.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${generated}/weft.1
        COMMAND ${packaging}/make-man-page $<TARGET_FILE:weft> ${generated}/weft.1
        DEPENDS weft ${packaging}/make-man-page)
    add_custom_target(man_page ALL DEPENDS ${generated}/weft.1)
    install(FILES ${generated}/weft.1 DESTINATION share/man/man1)
endif()

configure_file(${packaging}/weft.pc.in ${generated}/weft.pc @ONLY)
write_basic_package_version_file(${generated}/weft-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(TARGETS weft RUNTIME DESTINATION bin)
install(FILES include/weft.h include/Weft.cs DESTINATION include)
install(FILES ${generated}/weft.pc DESTINATION share/pkgconfig)
install(FILES ${packaging}/weft-config.cmake ${generated}/weft-config-version.cmake
        DESTINATION share/cmake/weft)
install(FILES ${packaging}/weft.bash DESTINATION share/bash-completion/completions RENAME weft)
install(FILES ${packaging}/weft.zsh DESTINATION share/zsh/site-functions RENAME _weft)
install(FILES ${packaging}/weft.fish DESTINATION share/fish/vendor_completions.d)
install(FILES LICENSE DESTINATION share/doc/weft RENAME copyright)
install(DIRECTORY docs/ examples DESTINATION share/doc/weft)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profiler for unmodified programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Records exact call counts, true times and every wait.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
