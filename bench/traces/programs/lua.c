/* Lua counts and sorts words, builds trees and sieves primes. */
#include <lauxlib.h>
#include <lualib.h>

static const char script[] =
    "local counts, words = {}, {}\n"
    "for word in io.read(700000):gmatch('[%a_]+') do counts[word] = (counts[word] or 0) + 1 end\n"
    "for word, n in pairs(counts) do words[#words + 1] = ('%s %d'):format(word, n) end\n"
    "table.sort(words)\n"
    "local function tree(n) return n == 0 and {} or {tree(n - 1), tree(n - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "for i = 1, 6 do assert(size(tree(13)) == 16383) end\n"
    "local composite = {}\n"
    "for i = 2, 200000 do\n"
    "  if not composite[i] then for j = i * i, 200000, i do composite[j] = true end end\n"
    "end\n";

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    return luaL_dostring(state, script);
}
