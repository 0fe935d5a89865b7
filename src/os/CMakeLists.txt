weft_layer(os USES base LIBRARIES $<$<PLATFORM_ID:Linux>:pthread>)
