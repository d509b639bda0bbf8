cmake_minimum_required(VERSION 3.22)
project(wowlua VERSION 0.1.0 LANGUAGES C CXX)

option(WOWLUA_TESTS "Build the tests and the benchmark" ON)
option(WOWLUA_WERROR "Treat warnings as errors" OFF)
set(WOWLUA_SANITIZE "" CACHE STRING "The value of -fsanitize=")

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
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(WOWLUA_WERROR)
  add_compile_options(-Werror)
endif()
if(WOWLUA_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${WOWLUA_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WOWLUA_SANITIZE})
  add_compile_definitions(WOWLUA_SANITIZED)
endif()

# Makes the current folder a library. A target sees only the headers of the folders that it links,
# so an include against the layering does not compile.
function(folder_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC .)
endfunction()

# Gives `target` a function `std::string_view wowlua::<name>()` that returns the bytes of a file.
function(embed_file target name file)
  file(READ ${file} hex HEX)
  foreach(more ${ARGN})
    file(READ ${more} tail HEX)
    string(APPEND hex 0a ${tail})
  endforeach()
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${hex})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <string_view>
static const char kBytes[] = \"${bytes}\";
namespace wowlua {
std::string_view ${name}() { return {kBytes, sizeof kBytes - 1}; }
}
")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file} ${ARGN})
endfunction()

add_subdirectory(schema)
add_subdirectory(cache)
add_subdirectory(core)
add_subdirectory(daemon)
add_subdirectory(client)
if(WOWLUA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
