weft_layer(control USES os)
