add_subdirectory(system)

find_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/daemon/system/[^/]*$")
add_library(daemon STATIC ${sources})
target_include_directories(daemon PUBLIC .)
compile_by_folder(daemon)
precompile_headers(daemon)
target_link_libraries(daemon
  PUBLIC core cache schema system
  PRIVATE Boost::headers PkgConfig::deflate PkgConfig::pugixml PkgConfig::zip Threads::Threads)
if(WIN32)
  # Takes system/thread_exit_windows.cpp for MinGW's own, in whatever order the libraries come.
  target_link_options(daemon INTERFACE LINKER:--undefined=__cxa_thread_atexit)
endif()

program(wowluad main.cpp)
if(WOWLUA_STATIC_DAEMON)
  target_link_options(wowluad PRIVATE -static)
elseif(WOWLUA_STATIC)
  target_link_options(wowluad PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_libraries(wowluad PRIVATE daemon)
