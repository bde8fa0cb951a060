"""Source lines and inlined frames, against addr2line."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from fixtures.perfdata import Recording
from tests.harness import report, tdreport
from tests.symbols.support import (
    CLOCK,
    HOST,
    PROGRAMS,
    build,
    functions,
    load,
    names,
    rows_in_order,
    sample,
    stacks,
    tool,
)


def sample_every_byte(app: Path) -> tuple[Path, list[list[tuple[str, str]]]]:
    """A recording, and for each sample addr2line's functions and lines, from the innermost."""
    recording = Recording(CLOCK, HOST)
    shift = load(recording, app)
    addresses = [
        address
        for name, start, size in functions(app)
        if name in ("outer", "leaf")
        for address in range(start, start + size)
    ]
    for address in addresses:
        recording.sample(shift + address)
    listing = tool("addr2line", "-afis", "-e", app, *map(hex, addresses))
    entries = [entry.splitlines()[1:] for entry in listing.split("0x")[1:]]
    frames = [list(zip(entry[::2], (line.split()[0] for line in entry[1::2]))) for entry in entries]
    return recording.write(app.with_name("perf.data")), frames


def assert_inlines(data: Path, frames: list[list[tuple[str, str]]]) -> None:
    expected = Counter(tuple(name for name, _ in reversed(entry)) for entry in frames)
    assert ("outer", "middle", "inner") in expected
    assert stacks(data, "--inline") == expected


def assert_lines(data: Path, frames: list[list[tuple[str, str]]]) -> None:
    found = report(data, "--raw", "--by", "line")["cores"][0]["rows"]
    expected = Counter(entry[0][1] for entry in frames if not entry[0][1].endswith("?"))
    assert expected.items() <= {(row["name"], row["samples"]) for row in found}


@pytest.mark.parametrize(
    "compiler, flags",
    [("gcc", "-g"), ("gcc", "-gdwarf-3 -gz"), ("gcc", "-gdwarf-4 -flto"), ("clang", "-gdwarf-4")],
)
def test_every_byte(tmp_path: Path, compiler: str, flags: str) -> None:
    data, frames = sample_every_byte(
        build(tmp_path / "app", "calls.c", *flags.split(), compiler=compiler)
    )
    assert_inlines(data, frames)
    assert_lines(data, frames)


@pytest.mark.parametrize("compiler, flag", [("clang", "-gdwarf-5"), ("gcc", "-gsplit-dwarf")])
def test_forms_that_addr2line_misreads(tmp_path: Path, compiler: str, flag: str) -> None:
    _, frames = sample_every_byte(build(tmp_path / "a", "calls.c", "-gdwarf-4", compiler=compiler))
    data, _ = sample_every_byte(build(tmp_path / "b", "calls.c", "-g", flag, compiler=compiler))
    assert_inlines(data, frames)
    assert_lines(data, frames)


def test_file_shared_by_dwz(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-g")
    data, frames = sample_every_byte(app)
    tool("dwz", "-m", tmp_path / "common", "-r", app, shutil.copy(app, tmp_path / "copy"))
    assert_inlines(data, frames)
    (tmp_path / "common").unlink()
    os.mkfifo(tmp_path / "common")
    assert set(stacks(data, "--inline")) == {("outer",), ("leaf",)}


def build_split(folder: Path, compiler: str, *flags: str) -> Path:
    """calls.c comes second, so that nothing of it lies at the start of a shared section."""
    for source in ("twin.c", "calls.c"):
        defined = ["-DENTRY=other", PROGRAMS / source]
        tool(compiler, "-O2", "-g", "-c", *flags, *defined, cwd=folder)
    return build(folder / "app", folder / "twin.o", folder / "calls.o", compiler=compiler)


def frames_of_whole(folder: Path, compiler: str, *flags: str) -> list[list[tuple[str, str]]]:
    (folder / "whole").mkdir()
    return sample_every_byte(build_split(folder / "whole", compiler, *flags, "-gdwarf-4"))[1]


@pytest.mark.parametrize(
    "compiler, flags, packer",
    [
        ("gcc", "-gdwarf-4", "dwp"),
        ("gcc", "-gdwarf-4 -fdebug-types-section", "llvm-dwp"),
        ("clang", "-gdwarf-4", "dwp"),
        ("clang", "-gdwarf-4 -fsplit-dwarf-inlining", "llvm-dwp"),
        ("clang", "-gdwarf-5", "llvm-dwp"),
        ("clang", "-gdwarf-5 -ffunction-sections", "llvm-dwp"),
    ],
)
def test_packages(tmp_path: Path, compiler: str, flags: str, packer: str) -> None:
    frames = frames_of_whole(tmp_path, compiler, *flags.split())
    data, _ = sample_every_byte(build_split(tmp_path, compiler, "-gsplit-dwarf", *flags.split()))
    assert_inlines(data, frames)
    tool(packer, "-o", "app.dwp", "twin.dwo", "calls.dwo", cwd=tmp_path)
    (tmp_path / "calls.dwo").unlink()
    assert_inlines(data, frames)
    assert_lines(data, frames)


def test_package_of_another_build(tmp_path: Path) -> None:
    build_split(tmp_path, "gcc", "-gsplit-dwarf", "-gdwarf-4", "-Dinner=wrong")
    tool("dwp", "-e", "app", cwd=tmp_path)
    data, _ = sample_every_byte(build_split(tmp_path, "gcc", "-gsplit-dwarf", "-gdwarf-4"))
    assert ("outer", "middle", "inner") in stacks(data, "--inline")
    (tmp_path / "calls.dwo").unlink()
    os.mkfifo(tmp_path / "calls.dwo")
    assert set(stacks(data, "--inline")) == {("outer",), ("leaf",)}


def compress(file: Path) -> None:
    tool("objcopy", "--compress-debug-sections=zstd", file)
    assert "ZSTD" in tool("readelf", "-tW", file)


@pytest.mark.parametrize("where", ["app", "app.debug", "calls.dwo", "app.dwp"])
def test_zstd(tmp_path: Path, where: str) -> None:
    frames = frames_of_whole(tmp_path, "gcc")
    app = build_split(tmp_path, "gcc", *["-gsplit-dwarf", "-gdwarf-4"] * (".dw" in where))
    data, _ = sample_every_byte(app)
    if where == "app.debug":
        tool("objcopy", "--only-keep-debug", app, tmp_path / where)
        tool("strip", app)
    elif where == "app.dwp":
        tool("dwp", "-e", app, cwd=tmp_path)
        (tmp_path / "calls.dwo").unlink()
        compress(app)
    compress(tmp_path / where)
    assert_inlines(data, frames)
    assert_lines(data, frames)


UTIL = """static volatile int sink;
static inline __attribute__((always_inline)) void help(void) { sink *= 3; }
static __attribute__((noinline)) void work(void) { help(); }
int %s(void) { work(); return sink; }
"""


@pytest.mark.parametrize("flag", ["-g", "-flto", "-gsplit-dwarf"])
def test_files_of_one_name(tmp_path: Path, flag: str) -> None:
    files = ["net/util.c", "old/disk/util.c", "new/disk/util.c", "net/alone.c"]
    for number, file in enumerate(files):
        source = tmp_path / "src" / file
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(UTIL % f"entry{number}")
        tool("gcc", "-O1", "-g", "-fPIC", flag, "-c", source.name, cwd=source.parent)
    objects = [(tmp_path / "src" / file).with_suffix(".o") for file in files]
    app = build(tmp_path / "app", "-shared", "-g", "-fno-ipa-icf", *objects)
    starts = [start for name, start, _ in functions(app) if name.startswith("work")]
    paths = tool("llvm-addr2line", "-e", app, *map(hex, starts)).split()
    expected = [path.split("/src/")[-1].split(":")[0].replace("net/al", "al") for path in paths]
    assert len(set(expected)) == 4
    data = sample(app, starts)
    tdreport(data, "-o", tmp_path / "saved.tdp")
    for given in (data, tmp_path / "saved.tdp"):
        assert names(given, "--by", "file") == expected
        assert names(given, "--raw", "--by", "line") == [file + ":2" for file in expected]
        assert [row["unit"] for row in rows_in_order(given)] == expected
    inlined = rows_in_order(data, "--inline")
    assert [(row["name"], row["unit"]) for row in inlined] == [("help", file) for file in expected]
    assert names(sample(app, starts[:1]), "--by", "file") == ["util.c"]
