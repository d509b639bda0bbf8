folder_library(cache)
target_link_libraries(cache PRIVATE PkgConfig::sqlite PkgConfig::xxhash PkgConfig::zstd Threads::Threads)
