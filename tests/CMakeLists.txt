find_package(Catch2 REQUIRED)

find_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/bench/")
program(tests ${sources})
target_include_directories(tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(tests wowlua)
# Optimizing Catch2's macros takes far longer than the tests would gain.
target_compile_options(tests PRIVATE -O0)
target_link_libraries(tests PRIVATE
  client daemon Catch2::Catch2WithMain nlohmann_json::nlohmann_json PkgConfig::lua)
# A filter that only excludes would take in the hidden tests.
add_test(NAME unit COMMAND tests "~[e2e]~[.]")
add_test(NAME end-to-end COMMAND tests "[e2e]")

find_sources(process support/process*.cpp)
if(WIN32)
  # Without optimization, a test file has more sections than an ordinary object file can hold.
  target_compile_options(tests PRIVATE -Wa,-mbig-obj)
  program(bridge EXCLUDE_FROM_ALL wine/main.cpp ${process})
  target_include_directories(bridge PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bridge PRIVATE schema)
endif()
if(NOT linux IN_LIST systems)
  return()
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench ${bench_sources} ${process})
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench PRIVATE core)
add_dependencies(bench wowlua)

if(WOWLUA_SANITIZE MATCHES fuzzer)
  add_executable(fuzz fuzz/main.cpp fuzz/targets.cpp support/lua.cpp support/random_program.cpp)
  target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz PRIVATE core PkgConfig::lua -fsanitize=fuzzer)
endif()
