find_package(Catch2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/bench/|/main\\.cpp$")
add_executable(tests ${sources})
target_include_directories(tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" WOWLUA_PROGRAM="$<TARGET_FILE:wowlua>")
add_dependencies(tests wowlua)
# Optimizing Catch2's macros takes far longer than the tests would gain.
target_compile_options(tests PRIVATE -O0)
target_link_libraries(tests PRIVATE
  daemon Catch2::Catch2WithMain nlohmann_json::nlohmann_json PkgConfig::lua)
add_test(NAME unit COMMAND tests "~[e2e]")
add_test(NAME end-to-end COMMAND tests "[e2e]")

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench ${bench_sources} support/process_posix.cpp)
target_include_directories(bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(bench PRIVATE WOWLUA_PROGRAM="$<TARGET_FILE:wowlua>")
target_link_libraries(bench PRIVATE core)
add_dependencies(bench wowlua)

if(WOWLUA_SANITIZE MATCHES fuzzer)
  add_executable(fuzz fuzz/main.cpp fuzz/targets.cpp support/lua.cpp support/random_program.cpp)
  target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz PRIVATE core PkgConfig::lua -fsanitize=fuzzer)
endif()
