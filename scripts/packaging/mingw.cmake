# For cross-compiling to 64-bit Windows with the MinGW that scripts/setup installs.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
cmake_path(SET windows NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/windows)
set(CMAKE_C_COMPILER ${windows}/toolchain/bin/x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER ${windows}/toolchain/bin/x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER ${windows}/toolchain/bin/x86_64-w64-mingw32-windres)

# Libraries come only from what the script `libraries` has built.
set(CMAKE_FIND_ROOT_PATH ${windows}/libraries)
set(CMAKE_PREFIX_PATH ${CMAKE_FIND_ROOT_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_FIND_ROOT_PATH}/lib/pkgconfig)
