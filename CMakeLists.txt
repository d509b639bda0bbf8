cmake_minimum_required(VERSION 3.22)
project(wowlua VERSION 0.1.0 LANGUAGES CXX)

option(WOWLUA_TESTS "Build the tests and the benchmark" ON)
option(WOWLUA_WERROR "Treat warnings as errors" OFF)
option(WOWLUA_PORTABLE "On Linux, use the code for other POSIX systems, which polls for changes" OFF)
set(WOWLUA_SANITIZE "" CACHE STRING "The value of -fsanitize=")
# Loading shared libraries takes longer than a build with nothing to do.
include(CMakeDependentOption)
cmake_dependent_option(WOWLUA_STATIC "Link libraries statically" ON
                       "NOT APPLE;NOT WOWLUA_SANITIZE" OFF)
# Debian's libzip is only a shared library, so this takes one that was built from its source.
option(WOWLUA_STATIC_DAEMON "On Linux, link even libzip and libc statically" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Makes the target PkgConfig::<name>.
function(system_library name module)
  pkg_check_modules(${name} REQUIRED ${module})
  if(WOWLUA_STATIC AND NOT name STREQUAL zip)
    list(TRANSFORM ${name}_LDFLAGS REPLACE "^-l(.*)" "-l:lib\\1.a")
  endif()
  add_library(PkgConfig::${name} INTERFACE IMPORTED)
  target_include_directories(PkgConfig::${name} INTERFACE ${${name}_INCLUDE_DIRS})
  target_link_libraries(PkgConfig::${name} INTERFACE ${${name}_LDFLAGS})
endfunction()
system_library(deflate libdeflate)
system_library(lua lua5.1)
system_library(pugixml pugixml)
system_library(sqlite sqlite3)
system_library(xxhash libxxhash)
system_library(zip libzip)
system_library(zstd libzstd)

get_target_property(fmt_type fmt::fmt TYPE)
if(WOWLUA_STATIC AND fmt_type STREQUAL SHARED_LIBRARY)
  add_library(fmt STATIC scripts/packaging/fmt.cpp)
  target_compile_definitions(fmt PUBLIC FMT_SHARED)
else()
  add_library(fmt ALIAS fmt::fmt)
endif()

# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(WOWLUA_WERROR)
  add_compile_options(-Werror)
endif()
if(WOWLUA_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=${WOWLUA_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WOWLUA_SANITIZE})
  add_compile_definitions(WOWLUA_SANITIZED _GLIBCXX_ASSERTIONS)
endif()

# A source file that is named after a system is compiled only for it.
if(WIN32)
  set(systems windows)
  enable_language(RC)
  add_compile_definitions(_WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN ZIP_STATIC)
  # Every thread gets as deep a stack as on Linux.
  add_link_options(LINKER:--stack,8388608)
  link_libraries(ws2_32 mswsock)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT WOWLUA_PORTABLE)
  set(systems posix linux)
else()
  set(systems posix portable)
endif()
if(APPLE)
  add_compile_definitions(st_mtim=st_mtimespec st_ctim=st_ctimespec)
endif()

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

# Makes the current folder a library. A target sees only the headers of the folders that it links,
# so an include against the layering does not compile.
function(folder_library name)
  find_sources(sources *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC .)
endfunction()

function(program name)
  add_executable(${name} ${ARGN})
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/scripts/packaging/wowlua.rc)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()

# Gives `target` a function `std::string_view wowlua::<name>()` that returns the bytes of a file.
function(embed_file target name file)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${hex})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <string_view>
static const char kBytes[] = \"${bytes}\";
namespace wowlua {
std::string_view ${name}() { return {kBytes, sizeof kBytes - 1}; }
}
")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

add_subdirectory(schema)
add_subdirectory(cache)
add_subdirectory(core)
add_subdirectory(daemon)
add_subdirectory(client)
include(scripts/packaging/install.cmake)
if(WOWLUA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
