# Lists each module of this folder with its text, for stdlib.cpp.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/*.wowlua)
set(rows "")
foreach(module IN LISTS modules)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${module} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${hex})
  string(REPLACE ".wowlua" "" name ${module})
  string(APPEND rows "{\"${name}\", \"${bytes}\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${module})
endforeach()
file(CONFIGURE OUTPUT standard/standard_sources.inc CONTENT "${rows}")
set_property(SOURCE stdlib/stdlib.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/standard)
