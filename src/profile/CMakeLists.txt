weft_layer(profile USES os LIBRARIES zstd)
