"""Builds programs, and asks the report what it calls chosen addresses."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from fixtures.perfdata import SOFTWARE, Event, Group, Machine, Recording
from tests.harness import Json, Word, report, run, tdreport

PROGRAMS = Path(__file__).parent / "programs"
CLOCK = [Group([Event("cpu-clock", SOFTWARE, 0, period=1)], read=False)]
HOST = Machine(arch=os.uname().machine, kernel_release=os.uname().release)
THIS_HOST = replace(HOST, hostname=os.uname().nodename)
OTHER_HOST = replace(HOST, hostname="elsewhere")
SECOND = 10**9
BASE = 0x5555_0000_0000
PAGE = 4096
UNKNOWN = "[unknown]"
FOR_ARM64 = "aarch64-linux-gnu-gcc"

on_x86_64 = pytest.mark.skipif(HOST.arch != "x86_64", reason="needs an x86-64 compiler")


def tool(name: str, *arguments: Word, **options: Any) -> str:
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    return run(name, *arguments, **options).stdout


def build(output: Path, *arguments: Word, compiler: str = "gcc") -> Path:
    """Source files are named from the programs folder."""
    tool(compiler, "-O2", "-Wl,--build-id", "-o", output, *arguments, cwd=PROGRAMS)
    return output


def assemble(folder: Path, text: str, *flags: str, target: str = "x86_64-linux-gnu") -> Path:
    (folder / "code.s").write_text(text)
    common = ["-target", target, "-nostdlib", "-fuse-ld=lld", folder / "code.s"]
    return build(folder / "app", *common, *flags, compiler="clang")


def function(name: str, binding: str = "globl", size: int | None = 16) -> str:
    sized = f".size {name}, {size}\n" if size else ""
    return f".{binding} {name}\n.type {name}, %function\n{sized}{name}:\n"


def functions(binary: Path) -> list[tuple[str, int, int]]:
    """Name, address and size, as readelf lists them."""
    lines = [line.split() for line in tool("readelf", "-sW", binary).splitlines()]
    return [
        (words[-1], int(words[1], 16), int(words[2], 0))
        for words in lines
        if len(words) >= 8 and words[3] == "FUNC" and "UND" not in words
    ]


def address_of(binary: Path, function: str) -> int:
    return next(address for name, address, _ in functions(binary) if name == function)


def build_id(binary: Path) -> bytes:
    found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))
    return bytes.fromhex(found[1]) if found else b""


def load(
    recording: Recording, binary: Path, path: Word | None = None, identify: bool = True
) -> int:
    """Maps the code as a loader would, and gives what that adds to the file's addresses."""
    headers = tool("readelf", "-lW", binary)
    shift = BASE if "type is DYN" in headers else 0
    for fields in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers):
        offset, address, size = (int(field, 16) for field in fields)
        skipped = address % PAGE
        recording.mmap(
            str(path or binary),
            shift + address - skipped,
            -(-(skipped + size) // PAGE) * PAGE,
            offset - skipped,
            build_id=build_id(binary) if identify else b"",
        )
    return shift


def write_samples(recording: Recording, folder: Path, addresses: Iterable[int]) -> Path:
    """Each sample's period is a bit of its own, by which it can be found in a row."""
    for bit, address in enumerate(addresses, 1):
        recording.sample(address, period=1 << bit % 48)
    return recording.write(folder / "perf.data")


def sample(binary: Path, addresses: Sequence[int], machine: Machine = HOST, **how: Any) -> Path:
    """A recording beside `binary`, with a sample at each of the file's own addresses."""
    recording = Recording(CLOCK, machine)
    shift = load(recording, binary, **how)
    return write_samples(recording, binary.parent, [shift + address for address in addresses])


def rows_in_order(data: Path, *options: Word, **how: Any) -> list[Json]:
    """The row that each sample of `write_samples` fell in, told by the bit that is its period."""
    parsed = report(data, *options, **how)
    assert parsed["samples"] < 48
    return [
        next(row for row in parsed["cores"][0]["rows"] if row["counts"]["cpu-clock"] >> bit & 1)
        for bit in range(1, parsed["samples"] + 1)
    ]


def names(data: Path, *options: Word, **how: Any) -> list[str]:
    return [row["name"] for row in rows_in_order(data, *options, **how)]


def stacks(data: Path, *options: Word) -> Counter[tuple[str, ...]]:
    """Weights by stack, from the root."""
    counted: Counter[tuple[str, ...]] = Counter()
    for line in tdreport(data, "--format", "folded", *options).stdout.splitlines():
        frames, weight = line.rsplit(" ", 1)
        counted[tuple(frames.removeprefix("[simulated];").split(";"))] += int(weight)
    return counted
