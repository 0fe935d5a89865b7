weft_layer(arch USES base LIBRARIES Zydis)
