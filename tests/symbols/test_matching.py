"""Which rows `compare` pairs, where addresses, lines and folders have changed."""

import shutil
from pathlib import Path

import pytest

from tests.harness import report, tdreport
from tests.symbols.support import PROGRAMS, UNKNOWN, build, functions, sample
from tests.symbols.test_regions import SOURCE, by_pragmas, library, outlined
from tests.symbols.test_stripped import OWN, stripped


def changes(before: Path, after: Path, *options: str) -> dict[str, int]:
    """The change in each row's time. Rows that pair must not be listed twice."""
    parsed = report("compare", before, after, "--labels", "a,b", *options)
    listed = [(row["name"], row["delta"]) for row in parsed["time_changes"] if row["name"]]
    assert len(dict(listed)) == len(listed)
    return dict(listed)


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_addresses_match_within_one_build(tmp_path: Path, flag: str) -> None:
    app, copy, other = (tmp_path / name for name in ("a/app", "b/copy", "c/app"))
    starts = [start for start, _ in stripped(app, flag)]
    copy.parent.mkdir()
    shutil.copy(app, copy)
    before = sample(app, starts)
    assert changes(before, sample(copy, starts)) == {f"app+{at:#x}": 0 for at in starts}

    after = sample(other, [start for start, _ in stripped(other, flag, "-O0")])
    tdreport(after, "-o", tmp_path / "saved.tdp")
    assert changes(before, after) == changes(before, tmp_path / "saved.tdp") == {UNKNOWN: 0}
    assert changes(before, after, "--by", "loop") == {UNKNOWN: 0}
    flames = ["--labels", "a,b", "--chart", "flame", "--format", "svg"]
    assert "+0x" not in tdreport("compare", before, after, *flames).stdout


def test_addresses_against_a_build_with_symbols(tmp_path: Path) -> None:
    app, whole = tmp_path / "a/app", build(tmp_path / "app", "calls.c", "-O1")
    before = sample(app, [start for start, _ in stripped(app)])
    after = sample(whole, [start for name, start, _ in functions(whole) if name in OWN])
    assert set(changes(before, after)) == {UNKNOWN, *OWN}


def regions(folder: Path, text: str, wanted: range) -> Path:
    """A sample in each of solve's regions that has one of gcc's `wanted` numbers."""
    app = library(folder, text, "g++ -g")
    starts = {name: start for name, start, _ in functions(app)}
    assert len(outlined(app)) > len(wanted)
    return sample(app, [starts[f"_Z5solvei._omp_fn.{number}"] for number in wanted])


def test_regions_match_after_edits(tmp_path: Path) -> None:
    before = regions(tmp_path / "a", SOURCE, range(2))
    # The first region moves to the line of the second.
    after = regions(tmp_path / "b", "\n" * 6 + SOURCE, range(2))
    assert changes(before, after) == dict.fromkeys(by_pragmas(SOURCE)[1:3], 0)

    added = SOURCE.replace(
        "solve(int count) {", 'solve(int count) { _Pragma("omp parallel") sink++;'
    )
    after = regions(tmp_path / "c", added, range(1, 3))
    assert changes(before, after) == dict.fromkeys(by_pragmas(SOURCE)[1:3], 0)


@pytest.mark.parametrize("by", ["file", "line"])
@pytest.mark.parametrize("second", ["disk/util.c", "util.c"])
def test_files_of_one_name_match_across_build_folders(tmp_path: Path, by: str, second: str) -> None:
    inputs = []
    for folder in tmp_path / "old", tmp_path / "new":
        objects = []
        for entry, path in ("main", folder / "net/util.c"), ("other", folder / second):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROGRAMS / "twin.c", path)
            objects.append(build(path.with_suffix(".o"), "-g", "-c", f"-DENTRY={entry}", path))
        app = build(folder / "app", *objects)
        starts = {name: start for name, start, _ in functions(app)}
        inputs.append(sample(app, [starts["main"], starts["other"]]))
    assert list(changes(inputs[0], inputs[1], "--by", by, "--raw").values()) == [0, 0]
    alone = sample(app, [starts["main"]])
    assert sorted(changes(inputs[0], alone, "--by", by, "--raw").values()) == [-4, 0]
