# `cpack` makes the zip to hand out. weft.exe holds its libraries, so their licences go with it.
install(TARGETS weft RUNTIME DESTINATION bin)
install(FILES include/weft.h DESTINATION include)
install(DIRECTORY docs examples DESTINATION .)
install(FILES README.md DESTINATION . OPTIONAL)
install(FILES LICENSE DESTINATION . RENAME LICENSE.txt)
install(DIRECTORY ${WEFT_WINDOWS_LIBRARIES}/licenses DESTINATION .)
install(FILES /usr/share/doc/mingw-w64-common/copyright DESTINATION licenses RENAME mingw-w64.txt
        OPTIONAL)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-windows-x64)
set(CPACK_STRIP_FILES ON)
include(CPack)
