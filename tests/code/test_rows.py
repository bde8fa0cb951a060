"""Loops, instructions, the mix and their findings, on samples whose every address is chosen."""

import csv
import io
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import pytest

from fixtures.perfdata import HARDWARE, SOFTWARE, Event, Group, Recording
from tests.figures.svg import Figure
from tests.harness import BUILD, SOURCE, Json, Word, notices, perf_record, report, rows, tdreport
from tests.report.scripted import SAPPHIRE_RAPIDS, topdown_counts, topdown_group
from tests.report.test_verdicts import MEMORY_BOUND, RETIRING
from tests.symbols.support import CLOCK, HOST, build, load, on_x86_64, stacks, tool

pytestmark = on_x86_64

USUAL = {"loaded": 600, "added": 40, "left": 60, "multiplied": 200, "locked": 100}
INNER, OUTER, WIDE = "nest @ nest.c:14", "nest @ nest.c:19", "nest @ nest.c:18"


class Program:
    def __init__(self, folder: Path) -> None:
        self.path = build(folder / "nest", "-g", Path(__file__).parent / "nest.s")
        symbols = (line.split() for line in tool("nm", self.path).splitlines())
        self.labels = {words[2]: int(words[0], 16) for words in symbols if len(words) == 3}

    def record(
        self, samples: Mapping[str, int] = USUAL, groups: list[Group] = CLOCK, name: str = "a"
    ) -> Path:
        recording = Recording(groups, HOST)
        shift = load(recording, self.path)
        for label, count in samples.items():
            for _ in range(count):
                recording.sample([shift + self.labels[at] for at in (label, "returned")])
        return recording.write(self.path.parent / f"{name}.data")


@pytest.fixture
def program(tmp_path: Path) -> Program:
    return Program(tmp_path)


def samples(*arguments: Word) -> dict[str, int]:
    return {name: row["samples"] for name, row in rows(report(*arguments)).items()}


def findings(parsed: Json) -> list[str]:
    return [finding["text"] for finding in parsed["cores"][0]["findings"]]


def test_samples_go_to_the_line_that_waited(program: Program) -> None:
    data = program.record()
    charged = {12: 600, 13: 40, 14: 60, 17: 200, 20: 100}
    sampled = {13: 600, 14: 40, 15: 60, 17: 200, 21: 100}
    for lines, options in (charged, []), (sampled, ["--raw"]):
        expected = {f"nest.c:{line}": count for line, count in lines.items()}
        assert samples(data, "--by", "line", *options) == expected
        with_callers = {**expected, "nest.c:2": 1000}
        assert samples(data, "--by", "line", "--children", *options) == with_callers
    assert samples(data) == samples(data, "--raw") == {"nest": 1000}


def test_exact_samples_stay(program: Program) -> None:
    faults = [Group([Event("page-faults", SOFTWARE, 2, period=1)], read=False)]
    parsed = report(program.record({"inner": 100}, faults), "--by", "line")
    assert list(rows(parsed)) == ["nest.c:12"] and findings(parsed) == []

    cycles = program.record(
        {"inner": 100}, [Group([Event("cycles", HARDWARE, 0, period=9)], read=False)]
    )
    assert samples(cycles, "--by", "line") != {"nest.c:12": 100}
    user_sample, exact_sample = b"\x09\0\0\0\x02\0", b"\x09\0\0\0\x02\x40"
    cycles.write_bytes(cycles.read_bytes().replace(user_sample, exact_sample))
    assert samples(cycles, "--by", "line") == {"nest.c:12": 100}


def test_loops_nest_and_take_in_cold_parts(program: Program) -> None:
    data = program.record()
    found = rows(report(data, "--by", "loop"))
    assert {name: (row["samples"], row["depth"], row["line"]) for name, row in found.items()} == {
        INNER: (700, 2, 14),
        WIDE: (200, 2, 18),
        OUTER: (100, 1, 19),
    }
    assert int(found[INNER]["address"], 16) == program.labels["inner"]
    assert found[INNER]["function"] == "nest"
    inclusive = samples(data, "--by", "loop", "--children")
    assert (inclusive[INNER], inclusive[OUTER], inclusive["main @ nest.c:3"]) == (700, 1000, 1000)
    assert stacks(data, "--by", "loop")["main", "main @ nest.c:3", "nest", OUTER, INNER] == 700
    assert INNER in Figure(data, "--by", "loop", "--chart", "flame").words


def test_only_functions_with_sampled_loops_have_a_rest(program: Program) -> None:
    alone = program.record({"nest": 50}, name="alone")
    assert samples(alone, "--by", "loop") == {"nest": 50}
    assert "[rest]" not in tdreport(alone, "--by", "loop").stdout
    both = program.record({"nest": 50, "loaded": 100})
    assert samples(both, "--by", "loop") == {INNER: 100, "nest [rest]": 50}
    assert "[rest] is" in tdreport(both, "--by", "loop").stdout


def test_a_listing_explains_itself(program: Program) -> None:
    data = program.record()
    text = " ".join(tdreport("annotate", data).stdout.split())
    assert "moved back" in text and "┌ begins an iteration" in text and "Own % leaves" in text
    assert "moved back" not in tdreport("annotate", data, "--raw").stdout
    faults = [Group([Event("page-faults", SOFTWARE, 2, period=1)], read=False)]
    assert "moved back" not in tdreport("annotate", program.record(groups=faults)).stdout
    assert "no-lines" not in notices(report(data, "--by", "line"))


def test_each_loop_has_a_verdict_and_no_instruction_has(program: Program) -> None:
    recording = Recording([topdown_group()], SAPPHIRE_RAPIDS)
    shift = load(recording, program.path)
    for _ in range(20):
        for label, parts in ("loaded", MEMORY_BOUND), ("multiplied", RETIRING):
            for _ in range(150):
                recording.sample(shift + program.labels[label], topdown_counts(*parts))
    data = recording.write(program.path.parent / "top-down.data")
    loops = rows(report(data, "--by", "loop"))
    assert (loops[INNER]["bound"], loops[INNER]["quality"]) == ("memory_bound", "ok")
    assert loops[WIDE]["nodes"]["retiring"]["value"] == pytest.approx(RETIRING[0], abs=1)
    assert Figure(data, "--by", "loop", "--chart", "breakdown").segments(INNER)
    assert "--by loop" in tdreport(data, "--by=instruction", "--sort=retiring", status=2).stderr
    parsed = report(data, "--by", "instruction")
    assert all(row["nodes"] == {} and row["bound"] is None for row in rows(parsed).values())
    for event in parsed["events"]:
        assert sum(row["counts"][event["name"]] for row in rows(parsed).values()) == event["total"]


def test_instructions(program: Program) -> None:
    data = program.record()
    first = report(data, "--by", "instruction")["cores"][0]["rows"][0]
    assert [first[key] for key in ("function", "address", "text", "kind", "line", "samples")] == [
        *("nest", f"{program.labels['inner']:x}", "mov (%rdi),%rdi", "load", 12, 600)
    ]
    table = tdreport(data, "--by", "instruction", "--raw", "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(table)))["address"] == hex(program.labels["loaded"])


@pytest.mark.parametrize("by", ["function", "dso", "thread", "total", "file"])
def test_mix(program: Program, by: str) -> None:
    core = report(program.record(), "--mix", "--by", by)["cores"][0]
    for row in core["total"], *core["rows"]:
        kinds = {kind: share for kind, share in row["mix"].items() if share}
        assert kinds == pytest.approx({"load": 60, "float": 24, "branch": 6, "atomic": 10})
        # One in 4 of the inner loop's instructions is arithmetic, and one in 3 of the other's.
        packed = 100 * (200 / 3) / (200 / 3 + 700 / 4)
        assert row["metrics"] == pytest.approx({"vector_share": packed, "vector_bits": 256})


def test_mix_of_loops_and_lines(program: Program) -> None:
    loops = rows(report(program.record(), "--mix", "--by", "loop"))
    assert [loops[name]["metrics"].get("vector_share") for name in (INNER, WIDE, OUTER)] == [
        *(0, 100, None)
    ]
    lines = rows(report(program.record(), "--mix", "--by", "line"))
    assert lines["nest.c:12"]["mix"]["load"] == 100 and lines["nest.c:12"]["metrics"] == {}


def test_findings_of_time_alone(program: Program) -> None:
    data = program.record()
    assert findings(report(data)) == [
        "nest (100% of CPU time): the hot loop in nest.c:14 is scalar, and takes 70% of its time.",
        "nest (100% of CPU time): 60% of its time is spent waiting at the load in nest.c:12.",
    ]
    assert "waiting at the load in nest.c:12" in Figure(data).words
    assert findings(report(data, "--raw")) == []
    assert findings(report(program.record({"multiplied": 900, "loaded": 100}))) == []


def test_a_saved_profile_needs_the_binary_only_for_instructions(program: Program) -> None:
    data, saved = program.record(), program.path.parent / "a.tdp"
    tdreport(data, "-o", saved)
    with_code = [["--by", "instruction"], ["--mix", "--by", "loop"]]
    without = [[], ["--by", "loop"], ["--by", "line"], ["--by", "line", "--raw"]]
    expected = [report(data, *options) for options in with_code + without]
    assert [report(saved, *options) for options in with_code] == expected[:2]
    build(program.path, "-g", "-Wl,--build-id=0x1234", Path(__file__).parent / "nest.s")
    assert [report(saved, *options) for options in without] == expected[2:]
    parsed = report(saved, "--mix")
    assert "no-instructions" in notices(parsed) and rows(parsed)["nest"]["mix"]["unknown"] == 100


def test_loop_frames_are_saved_on_request_and_stay_out_of_the_way(program: Program) -> None:
    data, saved = program.record(), program.path.parent / "a.tdp"
    options = ["--by", "loop", "--children"]
    tdreport(data, *options, "-o", saved)
    assert report(saved, *options) == report(data, *options)
    assert stacks(saved) == stacks(data)
    tdreport(data, "-o", saved)
    assert "save it again" in tdreport(saved, *options, status=1).stderr


def test_merges_and_comparisons(program: Program) -> None:
    a, b = program.record(), program.record({"loaded": 100, "multiplied": 200}, name="b")
    assert samples(a, b, "--by", "loop") == {INNER: 800, WIDE: 400, OUTER: 100}
    assert report(a, b, "--by", "instruction")["cores"][0]["rows"][0]["samples"] == 700
    for options in [], ["--children"]:
        parsed = json.loads(
            tdreport("compare", a, b, "--by=loop", *options, "--format=json").stdout
        )
        changes = {change["name"]: change["delta"] for change in parsed["time_changes"]}
        assert (changes[INNER], changes[WIDE]) == (-600, 0)
    assert "one run" in tdreport("compare", a, b, "--mix", status=2).stderr


def test_a_loop_whose_line_moved_still_matches(tmp_path: Path, program: Program) -> None:
    before = program.record({"loaded": 600})
    tdreport(before, "-o", tmp_path / "before.tdp")
    source = (Path(__file__).parent / "nest.s").read_text()
    (tmp_path / "moved.s").write_text(source.replace(".loc 1 14", ".loc 1 44"))
    build(program.path, "-g", tmp_path / "moved.s")
    after = program.record({"loaded": 200})
    options = ["--by", "loop", "--format", "json"]
    parsed = json.loads(tdreport("compare", tmp_path / "before.tdp", after, *options).stdout)
    assert [change["delta"] for change in parsed["time_changes"]] == [-400, -400]


def test_lines_of_format_1_say_that_they_are_as_sampled() -> None:
    parsed = report(Path(__file__).parent / "lines-of-format-1.tdp", "--by", "line")
    assert "lines-as-sampled" in notices(parsed) and list(rows(parsed)) == ["nest.c:13"]


@pytest.mark.parametrize("kernel", ["chase", "atomic"])
def test_real_samples(tmp_path: Path, kernel: str) -> None:
    program = Path(shutil.copy(BUILD / "fixtures" / "workloads" / "waits", tmp_path))
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", program, kernel, 0.2)
    source = (SOURCE / "fixtures" / "workloads" / "waits.c").read_text().splitlines()
    (line,) = (i for i, text in enumerate(source, 1) if text.endswith(f"/* {kernel} */"))
    lines = samples(data, "--by", "line", "--symbols", kernel)
    assert lines[f"waits.c:{line}"] > 0.85 * sum(lines.values())
    assert any(f"waits.c:{line}." in text for text in findings(report(data)))
