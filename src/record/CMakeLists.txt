weft_layer(record USES base arch binary control os profile runtime_image symbols)
