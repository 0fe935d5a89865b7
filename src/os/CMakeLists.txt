weft_layer(os USES base LIBRARIES pthread)
