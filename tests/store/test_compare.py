"""tdreport compare, against simulated recordings whose truth is known."""

import csv
import json
import re
from pathlib import Path

import pytest

from fixtures.perfdata import SOFTWARE, Event, Group
from fixtures.simulator import Method, Program, example, simulate, zipf
from tests.figures.svg import Figure
from tests.harness import Json, Word, notices, page_data, rows, shared, tdreport
from tests.report.scripted import Script
from tests.store.recordings import PERIOD, Work, record, solver
from tests.tables.page_values import frames_of, values_of


def compare(*arguments: Word) -> Json:
    parsed: Json = json.loads(tdreport("compare", *arguments, "--format", "json").stdout)
    return parsed


def all_changes(parsed: Json) -> list[Json]:
    return [*parsed["changes"], *parsed["metric_changes"]]


def changes(parsed: Json, name: str | None) -> dict[str, Json]:
    return {c.get("node") or c["metric"]: c for c in all_changes(parsed) if c["name"] == name}


def significant(parsed: Json) -> set[str | None]:
    return {change["name"] for change in all_changes(parsed) if change["significant"]}


class Runs:
    """Simulates runs, each with a seed and a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.truths: list[Json] = []

    def __call__(
        self, program: Program, cpu: str = "zen4", method: Method = Method(), windows: int = 3000
    ) -> Path:
        seed = len(self.truths)
        path = self._folder / str(seed) / f"run{seed}.data"
        path.parent.mkdir()
        self.truths.append(simulate(path, program, cpu, method, windows, seed)["cores"][0])
        return path


@pytest.fixture
def run(tmp_path: Path) -> Runs:
    return Runs(tmp_path)


@pytest.mark.parametrize("sampling", ["leader", "events"])
def test_a_real_change_shows_where_it_is(run: Runs, sampling: str) -> None:
    method = Method(sampling=sampling)
    parsed = compare(run(solver(80), method=method), run(solver(10, name="tuned"), method=method))
    before, after = (
        next(row["nodes"] for row in truth["rows"] if row["name"] == "solve")
        for truth in run.truths
    )
    change = changes(parsed, "solve")["backend_bound"]
    assert change["delta"] == pytest.approx(after["backend_bound"] - before["backend_bound"], abs=4)
    assert change["significant"] and changes(parsed, None)["backend_bound"]["significant"]
    assert significant(parsed) == {None, "solve"}


@pytest.mark.parametrize("sampling", ["leader", "events"])
def test_the_same_behaviour_is_rarely_significant(run: Runs, sampling: str) -> None:
    program, method = zipf(30, run=3, variation=0.2), Method(sampling=sampling, level=1)
    pairs = [[run(program, method=method, windows=2000) for _ in "ab"] for _ in range(8)]
    assert sum(bool(significant(compare(*pair))) for pair in pairs) <= 1


def test_a_share_can_rise_while_its_cycles_fall(run: Runs) -> None:
    parsed = compare(run(solver(40), windows=6000), run(solver(70), windows=2000))
    change = changes(parsed, "solve")["backend_bound"]
    assert change["delta"] > 0 > change["delta_cycles"]
    assert change["significant"] and change["cycles_significant"]


def test_thin_and_blended_rows_are_never_significant(run: Runs) -> None:
    for options, quality in [({"share": 0.15, "run": 2}, "thin"), ({"run": 0.05}, "blended")]:
        parsed = compare(run(solver(200, **options)), run(solver(1, **options)))
        assert rows(parsed["runs"][0])["solve"]["quality"] == quality
        assert changes(parsed, "solve") and "solve" not in significant(parsed)


def width(parsed: Json) -> float:
    node = rows(parsed["runs"][0])["solve"]["nodes"]["backend_bound"]
    return float(node["high"] - node["low"])


def test_the_spread_of_repeats_feeds_intervals_and_tests(run: Runs) -> None:
    labels = ["--labels", "a,a,a,b,b,b"]
    steady = compare(*(run(solver(dram)) for dram in (40, 40, 40, 60, 60, 60)), *labels)
    erratic = compare(*(run(solver(dram)) for dram in (15, 40, 90, 25, 60, 130)), *labels)
    assert [each["label"] for each in steady["runs"]] == ["a", "b"]
    assert changes(steady, "solve")["backend_bound"]["significant"]
    assert changes(erratic, "solve")["backend_bound"]["delta"] > 4
    assert significant(erratic) == set()
    assert width(erratic) > 10 * width(steady)


@pytest.mark.parametrize("form", [[], ["--inverted"], ["--inverted", "--by", "dso"]])
def test_frames_are_tested_against_the_spread_of_repeats(run: Runs, form: list[str]) -> None:
    options = ["--labels", "a,a,a,b,b,b", "--weight", "backend_bound", *form]
    for drams, changed in ((40, 40, 40, 60, 60, 60), True), ((15, 40, 90, 25, 60, 130), False):
        files = [run(solver(dram)) for dram in drams]
        figure = Figure("compare", *files, *options, "--chart", "flame")
        plain = figure.swatch("No clear change")
        assert (figure.frame("solve").fill != plain) == changed
        assert figure.frame("parse").fill == plain
        page = page_data(tdreport("compare", *files, *options, "--format", "html").stdout)
        view = page["views"][1]
        frames = [values_of(view, figures) for figures in frames_of(view).values()]
        assert any(value.significant for frame in frames for value in frame.values()) == changed


def test_a_summary_shortens_every_long_name_for_people_alone(tmp_path: Path) -> None:
    slow, busy = (f"{verb}_{'the_whole_grid_' * 5}" for verb in ("relax", "smooth"))
    inputs = []
    for windows, ipcs in ((2000, (2, 2)), (8000, (2.5, 1.5))):
        (tmp_path / str(windows)).mkdir()
        script = Script(tmp_path / str(windows), functions=[slow, busy, "idle"])
        script.spend(busy, 8000, [1000, round(1000 * ipcs[0])])
        script.spend(slow, windows, [1000, round(1000 * ipcs[1])])
        inputs.append(script.done())
    assert compare(*inputs)["summaries"][0]["text"].count("the_whole_grid_" * 5) == 2
    lines = tdreport("compare", *inputs, "--format", "markdown").stdout.splitlines()
    (sentence,) = [line for line in lines if "largest change" in line]
    assert sentence.count("…") == 2


def test_time_is_for_one_repeat(tmp_path: Path) -> None:
    a, b = record(tmp_path / "a.data"), record(tmp_path / "b.data", pid=2000)
    parsed = compare(a, b, a, "--labels", "one,two,two")
    assert [(c["value"] / PERIOD, c["delta"]) for c in parsed["time_changes"]] == [
        (400, 0),
        (300, 0),
        (100, 0),
    ]
    assert parsed["summaries"][0]["text"].endswith(
        "It does not differ significantly from one in cycles."
    )


_RUST = "_ZN4mesh6refine17h{}E"


@pytest.mark.parametrize(
    "before, after",
    [
        ({"old/sha-x1": {"f": 300, "g": 99}}, {"new/sha-x2": {"g": 99, "f": 300}}),
        ({"app": {"f.isra.0": 300}}, {"app": {"f.constprop.3": 300}}),
        (
            {"app": {_RUST.format("0123456789abcdef"): 300}},
            {"app": {_RUST.format("fedcba9876543210"): 300}},
        ),
        ({"app": {"_Z1fi": 300}}, {"app": {"_Z1fl": 300}}),
        ({"app": {}, "libz.so.1.2": {"f": 300}}, {"app": {}, "libz-1.3.so": {"f": 300}}),
        ({"app": {}, "libblis.so": {"f": 300}}, {"app": {}, "libopenblas.so": {"f": 300}}),
    ],
)
def test_functions_match_across_rebuilds(tmp_path: Path, before: Work, after: Work) -> None:
    a, b = record(tmp_path / "a.data", before, ipc=1), record(tmp_path / "b.data", after, pid=2001)
    parsed = compare(a, b)
    for name in rows(parsed["runs"][0]):
        assert changes(parsed, name)["ipc"]["delta"] == pytest.approx(1, abs=0.02)


def test_namesakes_stay_apart(tmp_path: Path) -> None:
    before = {"app": {"_Z1fi": 300, "_Z1fd": 200, "init": 100}, "libz.so": {"crc": 100}}
    after = {"app": {"_Z1fd": 200}, "libz.so": {"crc": 100, "init": 100}}
    parsed = compare(record(tmp_path / "a.data", before), record(tmp_path / "b.data", after))
    matched = {change["name"] for change in all_changes(parsed)}
    assert matched == {None, "f(double)", "crc"}


@pytest.mark.parametrize("callchains", [True, False])
def test_frames_match_in_a_renamed_program(run: Runs, callchains: bool) -> None:
    method = Method(callchains=callchains)
    inputs = run(solver(80), method=method), run(solver(10, name="tuned"), method=method)
    options = ["--chart", "flame", "--weight", "backend_bound", "--format", "svg"]
    assert re.search(r">solve -\d\d<", tdreport("compare", *inputs, *options).stdout)


def test_threads_match_by_order(tmp_path: Path) -> None:
    inputs = [
        record(tmp_path / f"{pid}.data", {name: {"f": 300}}, ipc=ipc, pid=pid)
        for pid, name, ipc in [(10, "x1", 1), (20, "x1", 1), (30, "x2", 2)]
    ]
    parsed = compare(*inputs, "--labels", "a,a,b", "--by", "thread")
    (thread,) = rows(parsed["runs"][0])
    assert changes(parsed, thread)["ipc"]["delta"] == pytest.approx(1, abs=0.02)


def test_different_cpus_compare_on_what_they_share(run: Runs) -> None:
    intel = run(solver(), "sapphirerapids", Method(level=3))
    parsed = compare(intel, run(solver(), "zen4"))
    nodes = set(changes(parsed, None))
    assert {"retiring", "memory_bound"} <= nodes and not {"smt_contention", "dram_bound"} & nodes
    assert "different-cpus" in notices(parsed)
    # Neoverse N1 gives its stalls as a share of cycles, and not of slots.
    assert "backend_bound" not in changes(compare(intel, run(solver(), "neoverse-n1")), None)


def test_hybrid_cores_pair_up(run: Runs) -> None:
    parsed = compare(*(run(example(2, pressure), "alderlake") for pressure in (3, 0.2)))
    whole = [c for c in parsed["changes"] if c["name"] is None and c["node"] == "backend_bound"]
    assert sorted(change["pmu"] for change in whole) == ["cpu_atom", "cpu_core"]
    assert all(change["delta"] < -5 for change in whole)


def test_one_core_type_pairs_with_one_of_a_hybrid(run: Runs) -> None:
    inputs = [run(solver(), cpu, windows=500) for cpu in ("sapphirerapids", "alderlake")]
    for order in (inputs, inputs[::-1]):
        assert [c["name"] for c in compare(*order)["time_changes"]].count(None) == 1


def test_different_clocks_give_no_change_in_time(tmp_path: Path) -> None:
    clock = [Group([Event("cpu-clock", SOFTWARE, 0, period=PERIOD)])]
    inputs = record(tmp_path / "a.data"), record(tmp_path / "b.data", None, clock)
    parsed = compare(*inputs)
    assert "different-clocks" in notices(parsed) and parsed["time_changes"] == []


def test_counting_input_compares(tmp_path: Path) -> None:
    for name, instructions in [("a", 1000000), ("b", 1500000)]:
        lines = ["1000000,,cycles,1000,100.00,,", f"{instructions},,instructions,1000,100.00,,"]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines) + "\n")
    parsed = compare(tmp_path / "a.csv", tmp_path / "b.csv", "--model", "zen4")
    assert changes(parsed, None)["ipc"]["delta"] == pytest.approx(0.5)
    assert changes(parsed, None)["ipc"]["significant"]


def test_one_real_program_recorded_twice_does_not_change() -> None:
    inputs = shared("emulated/n1-leader.data"), shared("emulated/n1-raw-names.data")
    parsed = compare(*inputs)
    assert all_changes(parsed) and significant(parsed) == set()


def test_saved_profiles_compare_as_their_recordings(run: Runs) -> None:
    inputs = [run(solver(dram)) for dram in (40, 45, 10)]
    for data in inputs:
        tdreport(data, "-o", data.with_suffix(".tdp"))
    labels = ["--labels", "a,a,b"]
    assert compare(*(d.with_suffix(".tdp") for d in inputs), *labels) == compare(*inputs, *labels)


def test_many_runs_give_each_what_few_do(run: Runs) -> None:
    """From nine inputs on, the tallies of those that are not in use are packed."""
    program = zipf(8, run=1, stacks=40)
    first, *others = (run(program, windows=400) for _ in range(4))
    few = [first, *others, "--labels", "a,b,c,c"]
    many = [first, *others * 3, "--labels", "a,b,c,c,d,e,e,f,g,g"]
    expected, found = compare(*few), compare(*many)
    for index, each in enumerate(found["runs"]):
        assert each["cores"] == expected["runs"][index and 2 - index % 2]["cores"]
    expected, found = (
        page_data(tdreport("compare", *f, "--format=html").stdout) for f in (few, many)
    )
    for field in ("rows", "frames", "frameFigures"):
        assert [view[field] for view in found["views"][-2:]] == [
            view[field] for view in expected["views"][1:]
        ]


def test_csv_gives_a_time_no_figures_that_it_lacks(tmp_path: Path) -> None:
    files = [record(tmp_path / f"{n}.data", {"app": {"solve": n}}) for n in (1000, 2000)]
    tdreport("compare", *files, "-o", tmp_path / "out.csv")
    lines = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    before, after = (x for x in lines if (x["name"], x["quantity"]) == ("solve", "cycles"))
    assert float(after["value"]) == 2 * float(before["value"]) == 2 * float(after["delta"]) > 0
    assert (before["delta"], before["significant"], after["significant"]) == ("", "", "true")
    for line in before, after:
        assert not any(line[key] for key in ("low", "high", "delta_cycles", "cycles_significant"))
