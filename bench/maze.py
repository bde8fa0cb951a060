"""Generates a C program with thousands of functions, deep stacks and much inlining.

It runs for the seconds of CPU time that its argument gives.
"""

import random
from pathlib import Path

_FUNCTIONS_PER_FILE = 30
_DEPTH = 30
_ROUTES = 4000

_HEADER = """\
#include <stdint.h>
#define INLINE static inline __attribute__((always_inline)) uint64_t
extern volatile uint64_t table[256];
INLINE turn(uint64_t x, int by) { return x << by | x >> (64 - by); }
INLINE look(uint64_t x) { return table[x >> 56] + turn(x, 5); }
INLINE stir(uint64_t x, uint64_t k) { return turn(look(x) * k, 23) ^ look(x + k); }
INLINE knead(uint64_t x, uint64_t k) { return stir(stir(x, k), k + 2) + stir(x, k + 4); }
"""

_FUNCTION = """
uint64_t {left}(uint64_t, uint64_t), {right}(uint64_t, uint64_t);
uint64_t {name}(uint64_t route, uint64_t x)
{{
    for (int i = 0; i < {rounds}; i++)
        x = knead(x, {key}u);
    x = route & 1 ? {left}(route >> 1, x) : {right}(route >> 1, x);
    return knead(x, {key}u + 6);
}}
"""

_MAIN = f"""\
#include "maze.h"
#include <stdlib.h>
#include <time.h>
volatile uint64_t table[256];
uint64_t room_0_0(uint64_t, uint64_t);
uint64_t way_out(uint64_t route, uint64_t x) {{ return route + x; }}
int main(int argc, char **argv)
{{
    double seconds = argc > 1 ? atof(argv[1]) : 1;
    while (clock() < seconds * CLOCKS_PER_SEC)
        for (uint64_t i = 0; i < {_ROUTES}; i++)
            table[0] += room_0_0(i * 0x9e3779b97f4a7c15u >> 20, i);
}}
"""

_MAKEFILE = """\
CFLAGS = -O2 -g -fno-omit-frame-pointer
maze: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) -o $@ $^
"""


def write_sources(folder: Path, files: int) -> None:
    """`make -C folder` then builds folder/maze, with one compiler run for each file."""
    rng = random.Random(1)
    width = max(1, files * _FUNCTIONS_PER_FILE // _DEPTH)

    def room(level: int) -> str:
        return f"room_{level}_{rng.randrange(width)}" if level < _DEPTH else "way_out"

    functions = [
        _FUNCTION.format(
            name=f"room_{level}_{i}",
            left=room(level + 1),
            right=room(level + 1),
            rounds=rng.randint(1, 8),
            key=rng.getrandbits(31) | 1,
        )
        for level in range(_DEPTH)
        for i in range(width)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for file in range(files):
        body = "".join(functions[file::files])
        (folder / f"part{file}.c").write_text(f'#include "maze.h"\n{body}')
    (folder / "maze.h").write_text(_HEADER)
    (folder / "main.c").write_text(_MAIN)
    (folder / "Makefile").write_text(_MAKEFILE)
