# weft_embed_page(TARGET) gives TARGET the files of web/, and the table that files.h declares.
function(weft_embed_page target)
    set(web ${PROJECT_SOURCE_DIR}/web)
    file(GLOB names CONFIGURE_DEPENDS RELATIVE ${web}
         ${web}/index.html ${web}/*.js ${web}/style/*.css ${web}/timeline/*.js ${web}/views/*.js)
    list(REMOVE_ITEM names eslint.config.js)
    foreach(name ${names})
        string(MAKE_C_IDENTIFIER "web_${name}" symbol)
        weft_embed(${target} ${symbol} ${web}/${name})
        string(APPEND declarations "extern const uint8_t ${symbol}_start[], ${symbol}_end[];\n")
        string(APPEND rows "    {\"${name}\", ${symbol}_start, ${symbol}_end},\n")
    endforeach()
    file(CONFIGURE OUTPUT page_files.c CONTENT "#include \"export/page/files.h\"
${declarations}const struct page_file page_files[] = {\n${rows}    {0},\n};\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
endfunction()
