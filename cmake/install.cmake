install(TARGETS weft RUNTIME DESTINATION bin)
install(FILES include/weft.h DESTINATION include)
