// Runs a Lua script of calls, loops, tables and closures.

#define LUA_CORE
#define LUA_LIB
#define luai_makeseed(state) 1
#include <lua-src/lua-5.4.9/lapi.c>
#include <lua-src/lua-5.4.9/lauxlib.c>
#include <lua-src/lua-5.4.9/lcode.c>
#include <lua-src/lua-5.4.9/lctype.c>
#include <lua-src/lua-5.4.9/ldebug.c>
#include <lua-src/lua-5.4.9/ldo.c>
#include <lua-src/lua-5.4.9/ldump.c>
#include <lua-src/lua-5.4.9/lfunc.c>
#include <lua-src/lua-5.4.9/lgc.c>
#include <lua-src/lua-5.4.9/llex.c>
#include <lua-src/lua-5.4.9/lmem.c>
#include <lua-src/lua-5.4.9/lobject.c>
#include <lua-src/lua-5.4.9/lopcodes.c>
#include <lua-src/lua-5.4.9/lparser.c>
#include <lua-src/lua-5.4.9/lstate.c>
#include <lua-src/lua-5.4.9/lstring.c>
#include <lua-src/lua-5.4.9/ltable.c>
#include <lua-src/lua-5.4.9/ltm.c>
#include <lua-src/lua-5.4.9/lundump.c>
#include <lua-src/lua-5.4.9/lvm.c>
#include <lua-src/lua-5.4.9/lzio.c>
#undef next

#include "../inputs.h"

static const char script[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local function counter() local n = 0 return function(step) n = n + step return n end end\n"
    "local list, count, point, x = {}, counter(), {x = 0, y = 0}, ...\n"
    "for i = 1, 120 do x = (x * 75 + 74) % 65537 list[i] = x end\n"
    "for i = 2, #list do\n"
    "  local value, j = list[i], i - 1\n"
    "  while j > 0 and list[j] > value do list[j + 1] = list[j] j = j - 1 end\n"
    "  list[j + 1] = value\n"
    "end\n"
    "for i = 1, 1000 do point.x, point.y = point.y ~ list[i % #list + 1], (point.x + count(i)) & 0xffff end\n"
    "return fib(15) + point.x + point.y\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  unsigned sum = 0;
  for (int round = 0; round < REPEATS(99); round++) {
    if (luaL_loadstring(lua, script)) return 1;
    lua_pushinteger(lua, round);
    if (lua_pcall(lua, 1, 1, 0)) return 1;
    sum = sum * 33 + lua_tointeger(lua, -1);
    lua_pop(lua, 1);
  }
  printf("%x\n", sum);
}
