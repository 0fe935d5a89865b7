weft_layer(record USES base arch binary os symbols)
