weft_layer(os USES base LIBRARIES pthread ${CMAKE_DL_LIBS})
