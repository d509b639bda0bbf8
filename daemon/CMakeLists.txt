folder_library(daemon)
precompile_headers(daemon)
target_link_libraries(daemon
  PUBLIC core cache schema
  PRIVATE Boost::headers PkgConfig::deflate PkgConfig::pugixml PkgConfig::zip Threads::Threads)

program(wowluad main.cpp)
if(WOWLUA_STATIC_DAEMON)
  target_link_options(wowluad PRIVATE -static)
elseif(WOWLUA_STATIC)
  target_link_options(wowluad PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_libraries(wowluad PRIVATE daemon)
