weft_layer(server USES analysis export control LIBRARIES civetweb)
