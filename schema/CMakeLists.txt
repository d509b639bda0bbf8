folder_library(schema)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                            WOWLUA_VERSION="${PROJECT_VERSION}")

# Defines `std::string_view <name>()`, which returns the bytes of a file in this folder.
function(embed_schema name file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"json_schemas.h\"
static const char kBytes[] = {${bytes}};
std::string_view wowlua::${name}() { return {kBytes, sizeof kBytes}; }
")
  target_sources(schema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

embed_schema(manifest_schema wowlua.schema.json)
embed_schema(lock_schema wowlua.lock.schema.json)
