"""Source lines and inlined frames, against addr2line."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from fixtures.perfdata import Recording
from tests.harness import report
from tests.symbols.support import CLOCK, HOST, build, functions, load, stacks, tool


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
    found = report(data, "--by", "line")["cores"][0]["rows"]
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
