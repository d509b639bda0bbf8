# How the folders become libraries and programs.

# Globs for source files, less each main.cpp and those that are named after another system.
function(find_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  foreach(system windows posix linux portable)
    if(NOT system IN_LIST systems)
      list(FILTER found EXCLUDE REGEX "_${system}(_test)?\\.cpp$")
    endif()
  endforeach()
  list(FILTER found EXCLUDE REGEX "/main\\.cpp$")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Compiles neighbouring files as one unit, because the standard library's headers and templates cost
# more than most of our files do. So a name in an unnamed namespace must be unique in its folder.
# The size of a unit is limited to keep the wait after an edit short.
function(compile_by_folder target)
  set(files_per_unit 10)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${WOWLUA_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # The headers of Windows define macros with ordinary names.
  list(FILTER sources EXCLUDE REGEX "_windows(_test)?\\.cpp$|(main|precompiled)\\.cpp$|\\.rc$")
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    # Kept apart, these are all that WOWLUA_PORTABLE has to compile again.
    string(REGEX MATCH "_(linux|portable)[^/]*$" system ${source})
    string(REGEX REPLACE "(_test)?\\.cpp" "" system "${system}")
    string(MAKE_C_IDENTIFIER ${folder}${system} folder)
    math(EXPR seen_${folder} "${seen_${folder}} + 1")
    math(EXPR part "(${seen_${folder}} - 1) / ${files_per_unit}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${part})
  endforeach()
endfunction()

# Makes the current folder a library. A target sees only the headers of the folders that it links,
# so an include against the layering does not compile.
function(folder_library name)
  find_sources(sources *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC .)
  compile_by_folder(${name})
endfunction()

# Parses the costly standard headers, and any that are named, once for all of a target's units.
function(precompile_headers target)
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/core/support/precompiled.h ${ARGN})
endfunction()

function(program name)
  add_executable(${name} ${ARGN})
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/scripts/packaging/wowlua.rc)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()
