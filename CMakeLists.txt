cmake_minimum_required(VERSION 4.4)
project(wowlua VERSION 0.1.0 LANGUAGES CXX)
include(scripts/cmake/compiler.cmake)

option(WOWLUA_TESTS "Build the tests and the benchmark" ON)
option(WOWLUA_WERROR "Treat warnings as errors" OFF)
option(WOWLUA_PORTABLE "On Linux, use the code for other POSIX systems, which polls for changes" OFF)
option(WOWLUA_UNITY "Compile the files of a folder together" ON)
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
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/$<IF:$<BOOL:${WOWLUA_PORTABLE}>,portable,bin>)

# Only Boost's headers are used, so the system's serve the Windows build too.
find_path(boost_headers boost/asio.hpp REQUIRED)
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${boost_headers})
find_package(CLI11 REQUIRED)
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
system_library(expat expat)
system_library(lua lua5.1)
system_library(pugixml pugixml)
system_library(sqlite sqlite3)
system_library(xxhash libxxhash)
system_library(zip libzip)
system_library(zstd libzstd)

# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
# A constant that is folded must have the value that the game computes, on every processor.
add_compile_options(-ffp-contract=off)
# GCC otherwise spends a tenth of its time on collecting garbage in these large units.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1500000>)
if(WOWLUA_WERROR)
  add_compile_options(-Werror)
endif()
if(WOWLUA_STATIC AND NOT WIN32 AND CMAKE_BUILD_TYPE STREQUAL Release)
  # With no addresses to relocate, a program starts sooner.
  add_compile_options(-fno-pie)
  add_link_options(-no-pie)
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
  # A unit can have more sections than an ordinary object file holds.
  add_compile_options(-Wa,-mbig-obj)
  # Every thread gets as deep a stack as on Linux.
  add_link_options(LINKER:--stack,8388608)
  link_libraries(ws2_32 mswsock stdc++exp)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT WOWLUA_PORTABLE)
  set(systems posix linux)
else()
  set(systems posix portable)
endif()
if(APPLE)
  add_compile_definitions(st_mtim=st_mtimespec st_ctim=st_ctimespec)
endif()

# These only direct the work of other folders, so optimizing them further gains nothing.
set(light_folders core/init core/json core/link core/manifest core/packager core/pipeline
    core/project core/toc core/workspace daemon/commands daemon/server daemon/session daemon/vcs
    daemon/workbench daemon/workspace)
include(scripts/cmake/targets.cmake)
include(scripts/cmake/embed.cmake)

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
