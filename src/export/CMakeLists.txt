weft_layer(export USES analysis LIBRARIES deflate)
weft_embed(weft_export flame_script ${CMAKE_CURRENT_SOURCE_DIR}/flame/script.js)

include(page/files.cmake)
weft_embed_page(weft_export)
