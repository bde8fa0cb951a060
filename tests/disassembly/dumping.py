"""Hands the functions of an ELF file to dump-code, finding them with binutils."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Mapping, NamedTuple

import pytest

from tests.harness import BUILD, WRAPPER, run

DUMP = BUILD / "tests" / "disassembly" / "dump-code"
Parts = list[tuple[int, int]]


class Instruction(NamedTuple):
    kind: str
    flags: str
    bits: int
    loop: int
    text: str


class Loop(NamedTuple):
    header: int
    test: int
    depth: int
    irreducible: bool


@dataclass
class Function:
    instructions: dict[int, Instruction] = field(default_factory=dict)
    edges: set[tuple[int, int]] = field(default_factory=set)
    loops: list[Loop] = field(default_factory=list)
    charges: dict[int, float] = field(default_factory=dict)


def parse(output: str) -> list[Function]:
    functions: list[Function] = []
    for line in output.splitlines():
        what, place, *rest = line.split(" ", 6)
        address = int(place, 16)
        if what == "function":
            functions.append(Function())
        elif what == "instruction":
            decoded = Instruction(rest[0], rest[1][1:], int(rest[2]), int(rest[3]), rest[4])
            functions[-1].instructions[address] = decoded
        elif what == "edge":
            functions[-1].edges.add((address, int(rest[0], 16)))
        elif what == "loop":
            loop = Loop(address, int(rest[0], 16), int(rest[1]), rest[2] == "1")
            functions[-1].loops.append(loop)
        else:
            charges = functions[-1].charges
            charges[address] = charges.get(address, 0) + float(rest[0])
    return functions


class Elf:
    def __init__(self, path: Path) -> None:
        self.path = path
        headers = run("readelf", "-Whl", path).stdout
        self.arch = (
            "aarch64" if "AArch64" in headers else "i686" if "80386" in headers else "x86_64"
        )
        self.tools = "aarch64-linux-gnu-" if self.arch == "aarch64" else "x86_64-linux-gnu-"
        loads = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers)
        self.setup = [f"segment {address} {offset} {size}" for offset, address, size in loads]
        self.symbols: dict[str, int] = {}
        self.functions: dict[str, Parts] = {}
        for line in run(
            self.tools + "nm", "-S", "--synthetic", "--defined-only", path
        ).stdout.split("\n")[:-1]:
            address, *size, kind, name = line.split()
            self.symbols[name] = int(address, 16)
            if size and kind in "tTW":
                parts = self.functions.setdefault(name.removesuffix(".cold"), [])
                parts.append((int(address, 16), int(size[0], 16)))
        self.names = [
            f"name {at:x} {name}" for name, at in self.symbols.items() if not name.startswith(".L")
        ]

    def unwound(self) -> Parts:
        """The ranges that the unwinding tables cover."""
        frames = run("readelf", "--debug-dump=frames,no-follow-links", self.path).stdout
        ranges = {(int(a, 16), int(b, 16)) for a, b in re.findall(r"pc=(\w+)\.\.(\w+)", frames)}
        return [(start, end - start) for start, end in sorted(ranges) if end > start]

    def decode(
        self, functions: Iterable[Parts], samples: Mapping[int, int] = Counter(), show: str = "ie"
    ) -> list[Function]:
        lines = self.setup + self.names
        for parts in functions:
            for start, size in parts:
                lines.append(f"part {start:x} {size:x}")
                lines += [
                    f"samples {at:x} {n:x}" for at, n in samples.items() if 0 <= at - start < size
                ]
            lines.append(f"show {show}")
        return parse(run(*WRAPPER, DUMP, self.arch, self.path, input="\n".join(lines)).stdout)

    def function(self, name: str, samples: Mapping[int, int] = Counter()) -> Function:
        return self.decode([self.functions[name]], samples)[0]

    def lines(self, addresses: Iterable[int]) -> dict[int, int]:
        """Each address's source line, in the innermost inlined function."""
        asked = list(addresses)
        words = "\n".join(f"{address:x}" for address in asked)
        found = run(self.tools + "addr2line", "-e", self.path, input=words).stdout.splitlines()
        return {
            address: int(re.findall(r":(\d+)", line + ":0")[0])
            for address, line in zip(asked, found)
        }


def assemble(folder: Path, arch: str, body: str) -> Elf:
    """A program of the one function `f`."""
    tools = "aarch64-linux-gnu-" if arch == "aarch64" else "x86_64-linux-gnu-"
    if not shutil.which(tools + "as"):
        pytest.skip(f"needs {tools}as")
    options = {"aarch64": ["-march=armv8.5-a+sve2"], "i686": ["--32"]}.get(arch, [])
    run(tools + "as", *options, "-o", folder / "f.o", input=f"f:\n{body}\n.size f, . - f\n")
    emulation = ["-melf_i386"] if arch == "i686" else []
    run(tools + "ld", *emulation, "-e0", folder / "f.o", "-o", folder / "f")
    return Elf(folder / "f")
