"""Names from ELF files, against what binutils and perf read in the same files."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.harness import perf_record, report, shared
from tests.symbols.support import (
    FOR_ARM64,
    HOST,
    PROGRAMS,
    UNKNOWN,
    address_of,
    assemble,
    build,
    function,
    functions,
    names,
    on_x86_64,
    rows_in_order,
    sample,
    tool,
)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-shared"])
def test_layouts(tmp_path: Path, linker: str, kind: str) -> None:
    tool(f"ld.{linker}", "--version")
    app = build(tmp_path / "app", "calls.c", "-fPIC", kind, f"-fuse-ld={linker}")
    own = [entry for entry in functions(app) if entry[0] in ("main", "outer", "leaf")]
    data = sample(app, [at for _, start, size in own for at in (start, start + size - 1)])
    assert names(data) == [name for name, _, _ in own for _ in range(2)]


@pytest.mark.parametrize(
    "target", ["i686-linux-gnu", "powerpc-linux-gnu", "aarch64_be-linux-gnu", "thumbv7-linux-gnu"]
)
def test_other_classes_and_byte_orders(tmp_path: Path, target: str) -> None:
    text = "".join(function(name) + "nop\n.balign 16\n" for name in ("_start", "second"))
    app = assemble(tmp_path, text, "-static", target=target)
    second = address_of(app, "second") & ~1
    data = sample(app, [second - 1, second, second + 15], replace(HOST, arch=None))
    assert names(data) == ["_start", "second", "second"]


def test_aliases_are_chosen_as_perf_does(tmp_path: Path) -> None:
    groups = [
        function("weak_one", "weak") + function("__strong"),
        function("local_and_longer", "local") + function("exported"),
        function("__underscores") + function("_fewer"),
        function("short") + function("longest") + function("longer"),
        function("same_b", "local") + function("same_a", "local"),
        function("no_size_at_all", size=None) + function("sized"),
        function("bare_a", "local", None) + function("bare_b", "local", None),
    ]
    app = assemble(tmp_path, ".skip 16\n".join(groups) + ".skip 16\n", "-shared")
    data = sample(app, [address_of(app, "weak_one") + 16 * i + 4 for i in range(len(groups))])
    assert names(data) == tool("perf", "script", "-i", data, "-G", "-F", "ip,sym").split()[1::2]


def test_sizeless_symbols_swallow_nothing_once_stripped(tmp_path: Path) -> None:
    text = function("bare", size=None) + ".skip 16\n" + function("hidden", "local")
    app = assemble(tmp_path, text + ".skip 8\nlabel:\n.skip 24\n" + function("last"), "-shared")
    data = sample(app, [address_of(app, "bare") + offset for offset in (0, 8, 16, 28)])
    assert names(data) == ["bare", "bare", "hidden", "hidden"]
    tool("strip", app)
    assert names(data) == ["bare", UNKNOWN, UNKNOWN, UNKNOWN]


@on_x86_64
@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ""),
        ("gcc", "-fcf-protection -Wl,-z,ibtplt"),
        ("gcc", "-fuse-ld=lld"),
        (FOR_ARM64, ""),
        (FOR_ARM64, "-no-pie -Wl,-z,force-bti,-z,pac-plt"),
    ],
)
def test_stubs(tmp_path: Path, compiler: str, flags: str) -> None:
    app = build(tmp_path / "app", "calls.c", *flags.split(), compiler=compiler)
    listing = tool(compiler.replace("gcc", "objdump"), "-d", app)
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", listing, re.MULTILINE)
    assert "getpid@plt" in [name for _, name in stubs]
    data = sample(app, [int(start, 16) + offset for start, _ in stubs for offset in (0, 7)])
    assert names(data) == [name for _, name in stubs for _ in range(2)]


def test_stubs_of_mold(tmp_path: Path) -> None:
    tool("ld.mold", "--version")
    app = build(tmp_path / "app", "calls.c", "-fuse-ld=mold")
    assert names(sample(app, [address_of(app, "getpid$plt") + 8])) == ["getpid@plt"]


def build_twins(folder: Path, *flags: str, second: str = "b/twin.c") -> Path:
    objects = []
    for entry, path in [("main", "a/twin.c"), ("other", second)]:
        source = folder / path
        source.parent.mkdir(exist_ok=True)
        source.write_text((PROGRAMS / "twin.c").read_text())
        objects.append(build(source.with_suffix(".o"), "-c", f"-DENTRY={entry}", source, *flags))
    return build(folder / "app", *objects, "-rdynamic", *flags)


@pytest.mark.parametrize("flags", ["", "-fuse-ld=lld", "-flto", "-fvisibility=hidden"])
@pytest.mark.parametrize("second", ["b/twin.c", "a/other.c"])
def test_twins_stay_apart_and_clones_join(tmp_path: Path, flags: str, second: str) -> None:
    app = build_twins(tmp_path, *flags.split(), second=second)
    parts = [entry for entry in functions(app) if re.match(r"work|other", entry[0])]
    data = sample(app, sorted({start for _, start, _ in parts}))
    found = sorted((row["name"], row["samples"]) for row in report(data)["cores"][0]["rows"])
    each = 2 if any(name.endswith(".cold") for name, _, _ in parts) else 1
    assert found == [("other", each), ("work", each), ("work", each)]


def test_units_outlast_a_rebuild(tmp_path: Path) -> None:
    for flag in ("-O0", "-O3"):
        app = build_twins(tmp_path, flag, second="a/other.c")
        data = sample(app, [start for name, start, _ in functions(app) if name == "work"])
        assert [row["unit"] for row in rows_in_order(data)] == ["twin.c", "other.c"]


FORTRAN = """module grid
contains
  subroutine step(x)
    !$omp parallel
    x = x + 1
    !$omp end parallel
  end subroutine
end module
"""
CXX = "namespace grid { template <class T> T step(T x) { return x; } template int step(int); }"
RUST = "#![no_std]\npub mod grid { #[inline(never)] pub fn step(x: u32) -> u32 { x ^ 5 } }"


@pytest.mark.parametrize(
    "file, text, command, expected",
    [
        ("a.f90", FORTRAN, "gfortran -g -fopenmp -fPIC -c", "grid::step"),
        ("a.cc", CXX, "g++ -c", "grid::step<int>"),
        ("a.rs", RUST, "rustc --crate-type=lib --emit=obj", "a::grid::step"),
        (
            "a.rs",
            RUST,
            "rustc --crate-type=lib --emit=obj -Csymbol-mangling-version=v0",
            "a::grid::step",
        ),
    ],
    ids=["fortran", "c++", "rust", "rust-v0"],
)
def test_languages(tmp_path: Path, file: str, text: str, command: str, expected: str) -> None:
    (tmp_path / file).write_text(text)
    tool(*command.split(), file, cwd=tmp_path)
    app = build(tmp_path / "app", "-shared", tmp_path / "a.o")
    data = sample(app, [start for name, start, _ in functions(app) if "step" in name])
    regions = {f"{expected} [omp a.f90:4]"} if text == FORTRAN else set()
    assert set(names(data)) == {expected} | regions


def test_real_recording_agrees_with_perf(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-fuse-ld=gold")
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", app, 100_000_000)
    by_perf = tool("perf", "script", "-i", data, "-F", "ip,sym").split().count("leaf")
    hottest = report(data)["cores"][0]["rows"][0]
    assert (hottest["name"], hottest["samples"]) == ("leaf", by_perf)


def test_arm64_recording_with_symfs(tmp_path: Path) -> None:
    (tmp_path / "usr/bin").mkdir(parents=True)
    (tmp_path / "usr/bin/shares").symlink_to(shared("emulated/shares"))
    rows = report(shared("emulated/n1-leader.data"), "--symfs", tmp_path)["cores"][0]["rows"]
    shares = {row["name"]: round(row["share"]) for row in rows[:3]}
    assert shares == {"sixty": 60, "thirty": 30, "ten": 10}


def test_dots_that_no_compiler_added(tmp_path: Path) -> None:
    local = ["solve", "solve.cold", "weather.cold", "js:a.part.0"]
    exported = ["main", "main.cold"]
    text = "".join(
        function(f'"{name}"', "local" if name in local else "globl") + ".skip 16\n"
        for name in local + exported
    )
    app = assemble(tmp_path, text, "-shared")
    data = sample(app, [address_of(app, name) for name in local + exported])
    assert names(data) == ["solve", "solve", *local[2:], *exported]


def test_versions(tmp_path: Path) -> None:
    symbols = [
        function("release")
        + function("old_release")
        + ".symver old_release, crelease@V1, remove\n",
        function("old_copy") + ".symver old_copy, copy@V1, remove\n",
        function("new_copy") + ".symver new_copy, copy@@V2, remove\n",
    ]
    (tmp_path / "code.s").write_text("".join(text + ".skip 16\n" for text in symbols))
    (tmp_path / "map").write_text("V1 {}; V2 { release; } V1;")
    flags = ["-shared", "-nostdlib", f"-Wl,--version-script={tmp_path}/map"]
    app = build(tmp_path / "app", tmp_path / "code.s", *flags)
    data = sample(app, [address_of(app, "release") + 16 * i for i in range(3)])
    assert "crelease@V1" in tool("nm", app)
    assert names(data) == ["release", "copy", "copy"]
    assert len(report(data)["cores"][0]["rows"]) == 3
    tool("strip", app)
    assert names(data) == ["release", "copy", "copy"]
