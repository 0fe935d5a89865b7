weft_layer(base)
