folder_library(core)
precompile_headers(core)
target_link_libraries(core
  PUBLIC cache schema
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::expat PkgConfig::pugixml PkgConfig::lua)

embed_file(core link::report_page link/report.html)
embed_file(core link::own_license ../LICENSE)
embed_folder(core lower::runtime_files runtime .wowlua)
embed_folder(core stdlib::standard_files stdlib .wowlua)

file(GLOB_RECURSE compiler CONFIGURE_DEPENDS * ../cache/* ../schema/* ../daemon/output/zip.*)
add_custom_command(OUTPUT identity.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=identity.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/pipeline/identity.cmake
  DEPENDS ${compiler} VERBATIM)
# A library of its own, so that an edit does not make the rest of core wait for it.
add_library(identity STATIC identity.cpp)
target_link_libraries(core PRIVATE identity)
