weft_layer(analysis USES profile symbols)
