weft_layer(binary USES base LIBRARIES deflate lzma zstd)
