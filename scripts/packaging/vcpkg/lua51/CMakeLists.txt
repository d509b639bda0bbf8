cmake_minimum_required(VERSION 3.22)
project(lua51 C)

file(GLOB sources src/*.c)
list(FILTER sources EXCLUDE REGEX "/(lua|luac|print)\\.c$")
add_library(lua5.1 STATIC ${sources})
file(WRITE ${PROJECT_BINARY_DIR}/lua5.1.pc "prefix=${CMAKE_INSTALL_PREFIX}
Name: lua5.1
Description: Lua
Version: 5.1.5
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -llua5.1
")
install(TARGETS lua5.1)
install(FILES src/lua.h src/luaconf.h src/lualib.h src/lauxlib.h etc/lua.hpp DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/lua5.1.pc DESTINATION lib/pkgconfig)
