folder_library(cache)
target_link_libraries(cache PRIVATE SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd Threads::Threads)
