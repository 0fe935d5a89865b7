weft_layer(symbols USES base binary os LIBRARIES iberty mspack)
