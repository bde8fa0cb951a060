"""Stripped Go programs, against what llvm-symbolizer reads in the same programs before stripping.

TDREPORT_GO may list further go commands, separated by colons, to cover other versions of the table.
"""

import os
from collections import Counter
from pathlib import Path

import pytest

from fixtures.perfdata import Recording
from tests.harness import report
from tests.symbols.support import (
    CLOCK,
    HOST,
    PROGRAMS,
    UNKNOWN,
    address_of,
    functions,
    load,
    names,
    sample,
    stacks,
    tool,
)

COMMANDS = ["go", *filter(None, os.environ.get("TDREPORT_GO", "").split(":"))]
PIE, EXTERNAL, WITH_C = "-buildmode=pie", "-linkmode=external", {"CGO_ENABLED": "1"}
# Options, the linker's options, and the environment.
KINDS: dict[str, tuple[list[str], str, dict[str, str]]] = {
    "plain": ([], "", {}),
    "pie": ([PIE], "", {}),
    "external": ([], EXTERNAL, WITH_C),
    "external-pie": ([PIE], EXTERNAL, WITH_C),
    "lld-pie": ([PIE], EXTERNAL + " -extldflags=-fuse-ld=lld", WITH_C),
    "arm64": ([], "", {"GOARCH": "arm64"}),
    "32-bit-big-endian": ([], "", {"GOARCH": "mips"}),
}
# The others compile the runtime first.
FAST = ("plain", "external")


@pytest.fixture(scope="module")
def cache(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("go-cache")


def build_go(app: Path, cache: Path, go: str, kind: str, strip: str = "") -> Path:
    options, linking, settings = KINDS[kind]
    flags = [*options, f"-ldflags={linking} {strip}"]
    offline = {"GOCACHE": str(cache), "GOPROXY": "off", "GOTOOLCHAIN": "local", "CC": "gcc"}
    environment = {**os.environ, **offline, "CGO_ENABLED": "0", **settings}
    tool(go, "build", *flags, "-o", app, PROGRAMS / "calls.go", env=environment)
    return app


@pytest.mark.parametrize("go", COMMANDS)
@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.slow] * (kind not in FAST)) for kind in KINDS]
)
def test_every_byte(tmp_path: Path, cache: Path, go: str, kind: str) -> None:
    app = build_go(tmp_path / "whole", cache, go, kind)
    wanted = ("main.cold", "main.main", "runtime.printuint")
    listed = [entry for entry in functions(app) if entry[0] in wanted]
    starts = [hex(at) for _, start, size in listed for at in range(start, start + size)]
    listing = tool("llvm-symbolizer", "--output-style=GNU", "-a", "-e", app, *starts)
    entries = [entry.splitlines() for entry in listing.split("0x")[1:]]
    # Sizes may include padding, of which DWARF knows nothing.
    entries = [entry for entry in entries if not entry[2].startswith("??")]
    app = build_go(tmp_path / "app", cache, go, kind, "-s -w")
    assert not any(name.startswith("main.") for name, _, _ in functions(app))
    recording = Recording(CLOCK, HOST)
    shift = load(recording, app)
    for entry in entries:
        recording.sample(shift + int(entry[0], 16))
    data = recording.write(tmp_path / "perf.data")

    assert stacks(data) == Counter((entry[-2],) for entry in entries)
    rows = report(data, "--by", "line", "--raw")["cores"][0]["rows"]
    lines = Counter(os.path.basename(entry[2]) for entry in entries)
    assert {row["name"]: row["samples"] for row in rows} == lines
    if int(tool(go, "version").split()[2].split(".")[1]) >= 16:
        inlined = Counter(tuple(reversed(entry[1::2])) for entry in entries)
        assert ("main.cold", "main.middle", "main.inner") in inlined
        assert stacks(data, "--inline") == inlined


def test_names_are_not_gccs_and_c_is_not_go(tmp_path: Path, cache: Path) -> None:
    app = build_go(tmp_path / "app", cache, "go", "external")
    places = [address_of(app, name) for name in ("main.cold", "main.main", "frame_dummy")]
    data = sample(app, places)
    assert names(data) == ["main.cold", "main.main", "frame_dummy"]
    tool("strip", app)
    assert names(data) == ["main.cold", "main.main", UNKNOWN]


def test_code_is_decoded_as_with_symbols(tmp_path: Path, cache: Path) -> None:
    app = build_go(tmp_path / "app", cache, "go", "plain", "-w")
    start, size = next(entry[1:] for entry in functions(app) if entry[0] == "runtime.printuint")
    data = sample(app, range(start, start + size - 4, size // 40 + 1), identify=False)
    whole = names(data, "--by", "loop", "--symfs", "/")
    tool("strip", app)
    assert names(data, "--by", "loop", "--symfs", "/") == whole
    assert any(" @ " in name for name in whole)
