weft_layer(export USES analysis LIBRARIES deflate)

# The files of web/, as the table that page/files.h declares.
set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${web}
     ${web}/index.html ${web}/*.js ${web}/style/*.css ${web}/timeline/*.js ${web}/views/*.js)
list(REMOVE_ITEM names eslint.config.js)
foreach(name ${names})
    string(APPEND rows "    {\"${name}\", (const char[]){\n#embed \"${web}/${name}\"\n    , 0}},\n")
endforeach()
file(CONFIGURE OUTPUT page_files.c CONTENT "#include \"export/page/files.h\"
const struct page_file page_files[] = {\n${rows}    {},\n};\n")
target_sources(weft_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
