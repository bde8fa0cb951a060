"""OpenMP regions, against the lines of their pragmas."""

from pathlib import Path

import pytest

from tests.harness import report, rows, tdreport
from tests.symbols.support import (
    PROGRAMS,
    address_of,
    assemble,
    build,
    function,
    functions,
    names,
    sample,
    stacks,
)

SOURCE = (PROGRAMS / "regions.c").read_text()
ARM64 = "-target aarch64-linux-gnu -fuse-ld=lld"


def library(folder: Path, text: str, command: str = "gcc -g", file: str = "regions.c") -> Path:
    folder.mkdir(exist_ok=True)
    (folder / file).write_text(text)
    compiler, *flags = command.split()
    common = [folder / file, "-fopenmp", "-fPIC", "-shared", "-nostdlib"]
    return build(folder / "app", *common, *flags, compiler=compiler)


def outlined(app: Path) -> list[int]:
    return [start for name, start, _ in functions(app) if "omp_" in name]


def by_pragmas(text: str) -> list[str]:
    lines = [n for n, line in enumerate(text.splitlines(), 1) if line.startswith("#pragma omp")]
    return [f"{'solve' if i else 'smooth'} [omp regions.c:{n}]" for i, n in enumerate(lines)]


@pytest.mark.parametrize(
    "command",
    ["gcc", "gcc -flto", "g++", "clang", "clang -O0", "clang -x c++", f"clang {ARM64} -O0"],
)
def test_each_region_has_its_line(tmp_path: Path, command: str) -> None:
    compiler, *flags = command.split()
    source = [*flags, "regions.c", "-g", "-fopenmp", "-fPIC", "-shared", "-nostdlib"]
    app = build(tmp_path / "app", *source, compiler=compiler)
    found = set(names(sample(app, outlined(app))))
    # gcc's C compiler puts a task at its first statement.
    *expected, task = by_pragmas(SOURCE)
    assert found - {task, task.replace(":29", ":30")} == set(expected) and len(found) == 5


@pytest.mark.parametrize("command", ["gcc", "clang", f"clang {ARM64}"])
def test_numbers_without_lines(tmp_path: Path, command: str) -> None:
    app = library(tmp_path, SOURCE, command)
    expected = {"smooth [omp #1]", *(f"solve [omp #{n}]" for n in range(1, 5))}
    assert set(names(sample(app, outlined(app)))) == expected


def test_other_compilers_names(tmp_path: Path) -> None:
    expected = {
        "f.omp_outlined": "f [omp #1]",
        "f.omp_outlined.cold.1": "f [omp #1]",
        "f.omp_outlined.4": "f [omp #2]",
        "f.omp_outlined.4.llvm.77": "f [omp #3]",
        "_QMgridPstep..omp_par": "grid::step [omp #1]",
        "_QMgridPstep..omp_par.2": "grid::step [omp #2]",
        "g.DIR.OMP.PARALLEL.LOOP.2.split7": "g [omp #1]",
        "g.DIR.OMP.PARALLEL.LOOP.9.split3": "g [omp #2]",
        "h.extracted": "h [omp #1]",
        "k._omp_fn.10.constprop.0": "k [omp #2]",
        "k._omp_fn.10.constprop.1": "k [omp #2]",
        "k._omp_fn.9": "k [omp #1]",
        "k._omp_cpyfn.11": "k",
    }
    text = "".join(function(name, "local") + ".skip 16\n" for name in expected)
    text += function("f.omp_outlined_debug__.3", "local") + ".skip 16\n"
    text = text.replace(
        "\nf.omp_outlined.4:\n.skip 16",
        "\nf.omp_outlined.4:\ncall f.omp_outlined_debug__.3\n.skip 11",
    )
    expected["f.omp_outlined_debug__.3"] = "f [omp #2]"
    app = assemble(tmp_path, text, "-shared")
    assert names(sample(app, [address_of(app, name) for name in expected])) == [*expected.values()]


def test_regions_of_one_line_and_of_overloads(tmp_path: Path) -> None:
    twice = '_Pragma("omp parallel") sink += 1; _Pragma("omp parallel") sink += x;'
    text = f"volatile int sink;\nvoid f(int x) {{ {twice} }} void f(long x) {{ {twice} }}\n"
    app = library(tmp_path, text, "g++ -g -O0", "a.cc")
    assert set(names(sample(app, outlined(app)))) == {
        f"f({kind}) [omp a.cc:2{mark}]" for kind in ("int", "long") for mark in ("", " #2")
    }


@pytest.mark.parametrize("command", ["gcc -g", "clang -g"])
def test_inlined_functions_stand_under_the_region(tmp_path: Path, command: str) -> None:
    app = library(tmp_path, SOURCE, command)
    region = by_pragmas(SOURCE)[0]
    start = outlined(app)[names(sample(app, outlined(app))).index(region)]
    data = sample(app, [start])
    assert names(data, "--inline") == ["add"]
    assert not any("omp_" in frame for stack in stacks(data, "--inline") for frame in stack)


def test_choosing_by_name(tmp_path: Path) -> None:
    app = library(tmp_path, SOURCE, "g++ -g")
    data = sample(app, [*outlined(app), address_of(app, "_Z5solvei")])
    tdreport(data, "-o", tmp_path / "saved.tdp")
    _, *regions = by_pragmas(SOURCE)
    for source in data, tmp_path / "saved.tdp":
        for typed in "solve", "solve(int)", "_Z5solvei":
            assert set(rows(report(source, "--symbols", typed))) == {"solve", *regions}
        assert set(rows(report(source, "--symbols", regions[1]))) == {regions[1]}
        assert regions[1] in tdreport(source, "--function", regions[1]).stdout
    assert "smooth [omp" in tdreport(data, "--function", "smooth").stdout
