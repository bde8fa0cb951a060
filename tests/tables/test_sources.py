"""--source shows a file only if it is the one that was built."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import pytest

from tests.harness import Word, page_data, tdreport
from tests.symbols.support import PROGRAMS, build, functions, sample, tool

TEXT = (PROGRAMS / "calls.c").read_text()
HOT = "        sink += i;"
SHIFTED = "#include <stdio.h>\n" + TEXT
REWRITTEN = TEXT.replace(HOT, "        abort();")
HOUR = 3600


def recorded(folder: Path, compiler: str, *flags: str) -> Path:
    """Every byte of `leaf` is sampled."""
    (folder / "src").mkdir(exist_ok=True)
    (folder / "src/calls.c").write_text(TEXT)
    app = build(folder / "app", "-g", *flags, folder / "src/calls.c", compiler=compiler)
    start, size = next((start, size) for name, start, size in functions(app) if name == "leaf")
    return sample(app, range(start, start + size))


def write(folder: Path, text: str, after_build: int) -> None:
    (folder / "src/calls.c").write_text(text)
    os.utime(folder / "src/calls.c", (0, (folder / "app").stat().st_mtime + after_build))


def shown(*arguments: Word, **options: Any) -> tuple[bool, str]:
    """Whether the hot line has its text, and the remark on its file."""
    result = tdreport(*arguments, "--source", "--format", "html", **options)
    lines = page_data(result.stdout)["views"][0]["sources"][0]
    hot = next(line for line in lines if line["number"] == TEXT.splitlines().index(HOT) + 1)
    assert hot["text"] == HOT or not any(line["text"] for line in lines)
    remark = lines[0].get("remark", "")
    assert ("source-changed" in result.stderr) == ("not shown" in remark)
    return hot["text"] == HOT, remark


def test_checksum_decides(tmp_path: Path) -> None:
    data = recorded(tmp_path, "clang", "-gdwarf-5")
    write(tmp_path, TEXT, HOUR)
    assert shown(data) == (True, "")
    write(tmp_path, TEXT.replace("*= 3", "*= 4"), -HOUR)
    assert shown(data) == (False, "not shown: its checksum is not that of the build")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_without_checksum(tmp_path: Path, compiler: str) -> None:
    data = recorded(tmp_path, compiler, "-gdwarf-4")
    assert shown(data) == (True, "")
    for text, after_build in [(SHIFTED, HOUR), (SHIFTED, -HOUR), (REWRITTEN, HOUR), ("", -HOUR)]:
        write(tmp_path, text, after_build)
        assert not shown(data)[0]


def test_without_columns(tmp_path: Path) -> None:
    data = recorded(tmp_path, "gcc", "-gno-column-info")
    assert shown(data) == (True, "")
    write(tmp_path, REWRITTEN, HOUR)
    assert shown(data) == (False, "not shown: it was written after the build")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_saved_profile_outlasts_a_rebuild(tmp_path: Path, compiler: str) -> None:
    saved, merged = tmp_path / "saved.tdp", tmp_path / "merged.tdp"
    tdreport(recorded(tmp_path, compiler), "-o", saved)
    tdreport(saved, recorded(tmp_path, compiler, "-O1"), "-o", merged)
    write(tmp_path, TEXT, -HOUR)
    assert shown(saved) == shown(merged) == (True, "")
    write(tmp_path, SHIFTED, 0)
    build(tmp_path / "app", "-g", tmp_path / "src/calls.c", compiler=compiler)
    assert not shown(saved)[0] and not shown(merged)[0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_checkout_elsewhere(tmp_path: Path, compiler: str) -> None:
    data = recorded(tmp_path, compiler)
    (tmp_path / "copy").mkdir()
    shutil.move(tmp_path / "src", tmp_path / "copy")
    assert shown(data, cwd=tmp_path) == (False, "not at hand")
    assert shown(data, cwd=tmp_path / "copy") == (True, "")
    (tmp_path / "copy/src/calls.c").write_text(SHIFTED)
    assert shown(data, cwd=tmp_path / "copy") == (False, "not at hand")


def test_fresh_checkout_without_checksum(tmp_path: Path) -> None:
    data = recorded(tmp_path, "gcc")
    os.utime(tmp_path / "app", (0, time.time() - HOUR))
    born = float(tool("stat", "-c", "%W", tmp_path / "src"))
    for text, later, expected in [(TEXT, 1, True), (SHIFTED, 1, False), (TEXT, HOUR, False)]:
        (tmp_path / "src/calls.c").write_text(text)
        os.utime(tmp_path / "src/calls.c", (0, (born or time.time()) + later))
        assert shown(data)[0] == (expected and born > 0)
