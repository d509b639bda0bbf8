folder_library(daemon)
target_link_libraries(daemon
  PUBLIC core cache schema
  PRIVATE Boost::headers PkgConfig::deflate PkgConfig::minizip Threads::Threads)

program(wowluad main.cpp)
target_link_libraries(wowluad PRIVATE daemon)
