# Compiles files into a target with #embed.

# `function` is a name below `wowlua`, such as `link::report_page`.
function(add_embedding_source target function arrays type body)
  string(REGEX MATCH "^(.*)::(.*)" whole wowlua::${function})
  set(name ${CMAKE_MATCH_2})
  # ccache does not know that #embed reads a file, and would answer with its old bytes.
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "// ccache:disable
#include \"embedded.h\"
${arrays}namespace ${CMAKE_MATCH_1} {
${type} ${name}() { ${body} }
}
")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)
endfunction()

# Sets `bytes` to the definition of an array that holds a file, and `view` to a string_view of it.
macro(embed_bytes array file)
  set(bytes "static const unsigned char ${array}[] = {\n#embed \"${file}\"\n};\n")
  set(view "{reinterpret_cast<const char*>(${array}), sizeof ${array}}")
endmacro()

# Gives `target` a function `std::string_view wowlua::<name>()` that returns the bytes of a file.
function(embed_file target name file)
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  embed_bytes(kBytes ${file})
  add_embedding_source(${target} ${name} "${bytes}" std::string_view "return ${view};")
endfunction()

# Gives `target` a function `EmbeddedFolder wowlua::<name>()` that lists the files below `folder`
# that have this extension.
function(embed_folder target name folder extension)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*${extension})
  foreach(file IN LISTS files)
    string(MAKE_C_IDENTIFIER k_${file} array)
    embed_bytes(${array} ${folder}/${file})
    cmake_path(REMOVE_EXTENSION file LAST_ONLY)
    string(APPEND arrays "${bytes}")
    string(APPEND rows "{\"${file}\", ${view}},\n")
  endforeach()
  add_embedding_source(${target} ${name} "${arrays}" EmbeddedFolder
    "static const EmbeddedFile files[] = {\n${rows}}; return files;")
endfunction()
