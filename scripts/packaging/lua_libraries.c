/* Gives the tests' Lua for Windows the `bit` library, which Debian's loads from a shared file. */
#undef luaL_openlibs
#include <lualib.h>

int luaopen_bit(lua_State* state);

void open_libraries(lua_State* state) {
  luaL_openlibs(state);
  luaopen_bit(state);
}
