weft_layer(binary USES base)
