"""tdreport annotate, against objdump, perf annotate and the rows below the function."""

import os
import re
import shutil
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from fixtures.elf import Binary
from fixtures.perfdata import KERNEL_START, SOFTWARE, Event, Group, Recording
from fixtures.simulator import Method, layout, simulate, zipf
from tests.harness import Json, Word, notices, report, rows, tdreport
from tests.symbols.support import BASE, CLOCK, HOST, build, build_id, functions, load, tool
from tests.tables.test_latex import ACM, ONE_COLUMN, TIMES, typeset

HOSTILE = "``` <script>x</script> \\end{table} $#_^~%& \x1b[2J é中\t-- !` "
HEADER = "static inline double fetch(const double *a, int i) { return a[i] * 3; }\n"
SOURCE = f"""#include "fetch.h"
#include <stdio.h>
#include <stdlib.h>
__attribute__((cold, noinline)) void complain(double s) {{ printf("%f", s); }}
__attribute__((noipa)) double solve(double *a, const int *index, int n) {{
    double s = 0;
    for (int r = 0; r < n; r++) {{
        for (int i = 0; i < n; i++)
\t\ts += fetch(a, index[i]);
        for (int i = 0; i < n; i++)
            a[i] /= s; /* {HOSTILE} {"long " * 2000} */
        if (s < 0)
            complain(s);
    }}
    return s;
}}
static __attribute__((noinline)) int copied(int n, int by) {{
    int s = 0;
    for (int i = 0; i < n; i++)
        s += rand() / by;
    return s;
}}
int run(int n) {{ return copied(n, 3) + copied(n, 7); }}
int main(void) {{ return 0; }}
"""
TWO_EVENTS = [
    Group([Event("cpu-clock", SOFTWARE, 0, period=1000)], read=False),
    Group([Event("page-faults", SOFTWARE, 2, period=1)], read=False),
]


def compile_in(folder: Path, *flags: str) -> Path:
    (folder / "fetch.h").write_text(HEADER)
    (folder / "solve.c").write_text(SOURCE)
    return build(
        folder / "app",
        "-fipa-cp-clone",
        "--param=ipa-cp-eval-threshold=1",
        *flags,
        folder / "solve.c",
    )


def disassembly(app: Path, function: str) -> list[int]:
    """Of all its copies and cold parts."""
    parts = [(at, size) for name, at, size in functions(app) if name.split(".")[0] == function]
    lines = re.findall(r"^ *(\w+):\t", tool("objdump", "-d", "--no-show-raw-insn", app), re.M)
    addresses = [int(address, 16) for address in lines]
    return [each for each in addresses if any(at <= each < at + size for at, size in parts)]


def record(app: Path, addresses: Sequence[int], name: str = "perf.data", kernel: int = 0) -> Path:
    """Addresses have from 1 to 7 samples."""
    recording = Recording(TWO_EVENTS, HOST)
    recording.comm("app", exec=True)
    recording.mmap("[kernel.kallsyms]_text", KERNEL_START, 1 << 20, KERNEL_START, pid=-1)
    shift = load(recording, app)
    for number, address in enumerate(addresses):
        for _ in range(1 + number % 7):
            recording.sample(shift + address)
        if number % 5 == 0:
            recording.sample(shift + address, event=1)
    for _ in range(kernel):
        recording.sample(KERNEL_START + 64)
    return recording.write(app.parent / name)


@pytest.fixture(scope="module")
def app(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_in(tmp_path_factory.mktemp("annotated"), "-g")


@pytest.fixture(scope="module")
def data(app: Path) -> Path:
    return record(app, disassembly(app, "solve") + disassembly(app, "copied")[::3])


def listed(*arguments: Word) -> Json:
    function: Json = report("annotate", *arguments)["functions"][0]
    return function


def instructions(function: Json) -> dict[str, Json]:
    steps = [step for part in function["parts"] for step in part["instructions"]]
    return {step["address"]: step for step in steps if "address" in step}


def text(*arguments: Word, **options: Any) -> str:
    return tdreport("annotate", *arguments, **options).stdout


def test_addresses_are_objdumps(app: Path, data: Path) -> None:
    found = instructions(listed(data, "--raw"))
    assert sorted(int(address, 16) for address in found) == sorted(disassembly(app, "solve"))
    assert "complain" in [step.get("callee") for step in found.values()]


def test_raw_shares_are_perfs(app: Path, data: Path) -> None:
    if not shutil.which("perf"):
        pytest.skip("needs perf")
    command = "perf", "annotate", "-f", "-i", data, "--stdio", "--no-source", "-s", "solve"
    clock = tool(*command, env={**os.environ, "HOME": str(app.parent)}).split(" Percent |")[1]
    shares = {at: float(share) for share, at in re.findall(r"^ +([\d.]+) +: +(\w+):", clock, re.M)}
    ours = instructions(listed(data, "--raw"))
    # perf takes a cold part for a function of its own.
    scale = 100 / sum(ours[address]["share"] for address in shares)
    assert len(shares) > 20
    assert {at: ours[at]["share"] * scale for at in shares} == pytest.approx(shares, abs=0.006)


@pytest.mark.parametrize("options", [[], ["--raw"]])
def test_figures_are_those_of_the_rows(data: Path, options: list[str]) -> None:
    function = listed(data, *options)

    def rows_by(kind: str, *more: str) -> list[Json]:
        found = report(data, "--by", kind, *options, *more)["cores"][0]["rows"]
        return [row for row in found if row.get("function") == "solve"]

    sampled = {at: step for at, step in instructions(function).items() if step["samples"]}
    assert {at: (step["text"], step["counts"]) for at, step in sampled.items()} == {
        row["address"]: (row["text"], row["counts"]) for row in rows_by("instruction")
    }
    assert {f"{line['file']}:{line['line']}": line["counts"] for line in function["lines"]} == {
        row["name"]: row["counts"] for row in rows_by("line")
    }
    for key, more in ("own_share", []), ("share", ["--children"]):
        ours = {loop["address"]: loop[key] * function["share"] / 100 for loop in function["loops"]}
        theirs = {row["address"]: row["share"] for row in rows_by("loop", *more) if row["depth"]}
        assert ours == pytest.approx(theirs, abs=1e-4)
    assert [loop["depth"] for loop in function["loops"]] == [1, 2, 2]
    shares = [part["share"] for part in function["parts"]]
    assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(100)


def test_source_of_each_file(data: Path) -> None:
    lines = {(line["file"], line["line"]): line["source"] for line in listed(data)["lines"]}
    assert lines["fetch.h", 1] == HEADER.strip()
    assert lines["solve.c", 9] == "s += fetch(a, index[i]);" and len(lines["solve.c", 11]) < 250


def test_copies_are_one_function(app: Path, data: Path) -> None:
    entries = {f"{at:x}" for name, at, _ in functions(app) if name.startswith("copied.")}
    function = listed(data, "--function", "copied")
    assert len(entries) == 2 and {part["entry"] for part in function["parts"]} == entries


def test_choice_of_functions(app: Path, data: Path) -> None:
    names = [each["name"] for each in report("annotate", data, "--top", 5)["functions"]]
    assert names == ["solve", "copied"]
    assert listed(data, "--symbols", "copied")["name"] == "copied"
    assert "did you mean solve?" in tdreport("annotate", data, "--function=solv", status=1).stderr
    assert "cannot write svg" in tdreport("annotate", data, "--format=svg", status=2).stderr

    busy = record(app, disassembly(app, "solve"), "kernel.data", kernel=1000)
    parsed = report("annotate", busy)
    assert parsed["functions"][0]["name"] == "solve"
    assert "kernel code" in notices(parsed)["no-instructions"]


def test_saved_and_merged(app: Path, data: Path, tmp_path: Path) -> None:
    tdreport(data, "-o", tmp_path / "saved.tdp")
    assert text(tmp_path / "saved.tdp", "--top", 2) == text(data, "--top", 2)
    other = record(app, disassembly(app, "solve")[::2], "other.data")
    assert text(data, other) == text(other, tmp_path / "saved.tdp")
    assert listed(data, other)["samples"] == listed(data)["samples"] + listed(other)["samples"]


def test_says_what_is_missing(tmp_path: Path) -> None:
    app = compile_in(tmp_path)
    assert "no debug information" in listed(record(app, disassembly(app, "solve")))["remarks"]
    data = record(compile_in(tmp_path, "-g"), disassembly(app, "solve"))
    assert "remarks" not in listed(data)
    (tmp_path / "fetch.h").unlink()
    (tmp_path / "solve.c").write_text("\n\n\n" + SOURCE)
    function = listed(data)
    assert "fetch.h was not found" in function["remarks"]
    assert "solve.c has changed" in function["remarks"]
    assert not any("source" in line for line in function["lines"])

    tdreport(data, "-o", tmp_path / "saved.tdp")
    app.unlink()
    for given in data, tmp_path / "saved.tdp":
        assert "its binary was not found" in tdreport("annotate", given, status=1).stderr


@pytest.mark.parametrize("columns", [24, 60, 80, 200])
def test_fits_the_terminal(data: Path, columns: int) -> None:
    lines = text(data, env={**os.environ, "COLUMNS": str(columns)}).splitlines()
    widths = [len(x) + sum(unicodedata.east_asian_width(c) == "W" for c in x) for x in lines]
    assert max(widths) <= columns
    assert columns < 60 or any("a[i] /= s;" in line for line in lines)


def test_source_stays_text(data: Path) -> None:
    outputs = {name: text(data, "--format", name) for name in ("text", "md", "html", "tex", "json")}
    for output in outputs.values():
        assert "\x1b" not in output and "\t" not in output and str(data.parent) not in output
    assert "<script" not in outputs["html"] and "&lt;script&gt;" in outputs["html"]
    assert re.findall(r"^`.*", outputs["md"], re.M)[-2:] == ["````text", "````"]
    assert outputs["tex"].isascii() and "\\end{table}" not in outputs["tex"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "preamble, options",
    [(ONE_COLUMN, []), (ACM, ["--width", "acm"]), (TIMES, ["--width", "acm-wide"])],
)
def test_latex_fits(data: Path, tmp_path: Path, preamble: str, options: list[str]) -> None:
    page = typeset(tmp_path, preamble, text(data, "--top", 2, "--format", "tex", *options))
    assert "a[i] /= s;" in page
    assert "acm-wide" not in options or "\\end{table} $#_^~%&" in page


def test_cold_code_is_folded_and_huge_code_bounded(tmp_path: Path) -> None:
    size = 200_000
    body = f'int main(void) {{ __asm__(".rept {size}\\nnop\\n.endr"); }}'
    (tmp_path / "huge.c").write_text(body)
    app = build(tmp_path / "app", tmp_path / "huge.c")
    start = next(at for name, at, _ in functions(app) if name == "main")
    for step, most in (size // 2, 20), (100, 320):
        recording = Recording(CLOCK, HOST)
        shift = load(recording, app)
        for address in range(start + 40, start + size, step):
            recording.sample(shift + address)
        function = listed(recording.write(tmp_path / "perf.data"), "--raw")
        steps = function["parts"][0]["instructions"]
        assert 0 < len(instructions(function)) < most
        assert sum(each.get("folded", 1) for each in steps) > size
        assert sum(each["share"] for each in steps) == pytest.approx(100)


@pytest.mark.parametrize("cpu", ["zen4", "alderlake"])
def test_loops_have_their_rows_verdicts(
    app: Path, data: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, cpu: str
) -> None:
    """Two simulated functions stand for the two inner loops."""
    inner = [int(loop["address"], 16) for loop in listed(data)["loops"] if loop["depth"] == 2]

    def real_binary(_: Path, names: Sequence[str], *__: Any) -> Binary:
        starts = {name: BASE + inner[name == "f1"] - layout._CALL_SITE for name in names}
        return Binary(
            path=app, start=BASE, length=1 << 16, build_id=build_id(app), addresses=starts
        )

    monkeypatch.setattr(layout, "write_binary", real_binary)
    simulated = tmp_path / "perf.data"
    simulate(simulated, zipf(2, run=50), cpu, Method(level=1), 1500)
    by_loop, listings = report(simulated, "--by", "loop"), report("annotate", simulated)
    assert [each["pmu"] for each in listings["functions"]] == [c["pmu"] for c in by_loop["cores"]]
    for core, function in enumerate(listings["functions"]):
        theirs = {row["address"]: row["bound"] for row in rows(by_loop, core).values()}
        ours = {loop["address"]: loop["bound"] for loop in function["loops"] if loop["own_share"]}
        assert ours == theirs and any(ours.values())
        assert not any("bound" in step for step in instructions(function).values())
    assert "Bottleneck" in text(simulated)
