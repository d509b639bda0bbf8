# Stops before anything is compiled if the compiler is too old for the code.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Clang builds the fuzzer and serves the lint, with GCC's standard library.
  set(oldest 22)
elseif(MINGW)
  # There is no later MinGW on conda-forge.
  set(oldest 15)
else()
  set(oldest 16)
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR
    "wowlua needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. Install it (docs/install.md says how), put it first on the PATH "
    "or name it in CXX, and delete ${CMAKE_BINARY_DIR}.")
endif()
