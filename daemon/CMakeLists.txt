folder_library(daemon)
target_link_libraries(daemon
  PUBLIC core cache schema
  PRIVATE Boost::headers PkgConfig::zip Threads::Threads)

add_executable(wowluad main.cpp)
target_link_libraries(wowluad PRIVATE daemon)
