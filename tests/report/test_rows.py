"""What a row is, and which samples go into it."""

from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import PID, TICK
from tests.harness import Json, notices, report, rows, tdreport
from tests.report.scripted import PERIOD, Script


def samples(parsed: Json) -> dict[str, int]:
    return {name: row["samples"] for name, row in rows(parsed).items()}


@pytest.fixture
def two_programs(tmp_path: Path) -> Path:
    """The program makes a thread, then a process that runs another program at the same address."""
    script = Script(tmp_path)
    script.spend("main;f;g;f", 10)
    script.fork(tid=PID + 1)
    script.comm("worker", tid=PID + 1)
    script.spend("main;g", 20, tid=PID + 1, cpu=1)
    script.fork(pid=2000)
    script.spend("main;h", 30, pid=2000, cpu=2)
    tool = write_binary(tmp_path / "tool", ["start", "k"])
    script.comm("tool", exec=True, pid=2000)
    script.mmap(tool.path, tool.start, tool.length, pid=2000)
    script.spend("main;f", 40, pid=2000, cpu=2)
    return script.done()


@pytest.mark.parametrize(
    "options,expected",
    [
        ([], {"f": 10, "g": 20, "h": 30, "k": 40}),
        (["--by", "dso"], {"app": 60, "tool": 40}),
        (["--by", "process"], {"app:1000": 30, "tool:2000": 70}),
        (["--by", "thread"], {"app:1000": 10, "worker:1001": 20, "tool:2000": 70}),
        (["--by", "cpu"], {"0": 10, "1": 20, "2": 70}),
        (["--by", "total"], {"total": 100}),
        (["--comms", "app,worker"], {"f": 10, "g": 20, "h": 30}),
        (["--pid", "1000"], {"f": 10, "g": 20}),
        (["--tid", "1001,2000"], {"g": 20, "h": 30, "k": 40}),
        (["--cpu", "0-1"], {"f": 10, "g": 20}),
        (["--dsos", "tool"], {"k": 40}),
        (["--symbols", "f, k", "--by", "thread"], {"app:1000": 10, "tool:2000": 40}),
        (["--time", "0%-30%"], {"f": 10, "g": 20}),
        (["--time", "10%/1,10%/10"], {"f": 10, "k": 10}),
    ],
)
def test_rows_and_filters(two_programs: Path, options: list[str], expected: dict[str, int]) -> None:
    parsed = report(two_programs, *options)
    assert samples(parsed) == expected
    assert parsed["samples"] == 100
    listed = parsed["cores"][0]["rows"]
    for event in parsed["events"]:
        assert sum(row["counts"][event["name"]] for row in listed) == event["total"]
    assert parsed["events"][0]["total"] == sum(expected.values()) * PERIOD
    assert sum(row["share"] for row in listed) == pytest.approx(100, abs=0.01)


@pytest.mark.parametrize(
    "options,expected",
    [
        ([], {"main": 60, "start": 40, "k": 40, "g": 30, "h": 30, "f": 10}),
        (["--by", "dso"], {"app": 60, "tool": 40}),
        (["--symbols", "g"], {"g": 30}),
    ],
)
def test_children_count_recursion_once(
    two_programs: Path, options: list[str], expected: dict[str, int]
) -> None:
    assert samples(report(two_programs, "--children", *options)) == expected


def test_time_in_seconds_includes_both_ends(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for i in range(10):
        script.spend("f", 1, time=5_000_000_000 + i * TICK)
    assert samples(report(script.done(), "--time", "5.00025,5.00075 5.002,")) == {"f": 5}


def test_filters_that_keep_nothing_say_so(two_programs: Path) -> None:
    parsed = report(two_programs, "--comms", "absent")
    assert samples(parsed) == {}
    assert "no-samples" in notices(parsed)


def test_only_overloads_show_their_parameters(tmp_path: Path) -> None:
    symbols = ["_ZN2ns3addEi", "_ZN2ns3addEd", "_ZNK2ns3addEi", "_ZN2ns3subEi", "_Z3maxIiET_S0_"]
    script = Script(tmp_path, functions=symbols)
    for symbol in symbols:
        script.spend(symbol, 1)
    names = {"ns::add(int)", "ns::add(double)", "ns::add(int) const", "ns::sub", "max<int>"}
    assert set(samples(report(script.done()))) == names


def test_an_overload_that_only_calls_leaves_a_name_as_it_is(tmp_path: Path) -> None:
    caller, callee = "_ZN2ns3addEd", "_ZN2ns3addEi"
    script = Script(tmp_path, functions=[caller, callee])
    script.spend(f"{caller};{callee}", 5)
    recording, saved = script.done(), tmp_path / "saved.tdp"
    tdreport(recording, "-o", saved)
    for source in recording, saved:
        assert samples(report(source)) == {"ns::add": 5}
        assert samples(report(source, "--children")) == {"ns::add": 5, "ns::add(double)": 5}


@pytest.mark.parametrize("saved_with,read_with", [(["--children"], []), ([], ["--children"])])
def test_a_filter_of_frames_is_not_a_filter_of_leaves(
    tmp_path: Path, saved_with: list[str], read_with: list[str]
) -> None:
    script = Script(tmp_path)
    script.spend("main;f", 5)
    script.spend("main", 2)
    recording, saved, only = script.done(), tmp_path / "saved.tdp", ["--symbols", "main"]
    tdreport(recording, *only, *saved_with, "-o", saved)
    assert samples(report(saved, *only, *saved_with)) == samples(
        report(recording, *only, *saved_with)
    )
    assert "was saved with --symbols main" in tdreport(saved, *only, *read_with, status=1).stderr


def test_addresses_without_symbols_form_one_row_for_each_binary(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.mmap("/absent/libgone.so", 0x70000000, 0x10000)
    script.spend("f", 6)
    for address in 0x70000100, 0x70000200, 0x70000300, 0x12345:
        script.sample(address, [PERIOD, PERIOD])
    parsed = report(script.done())
    listed = [(row["name"], row["dso"], row["samples"]) for row in parsed["cores"][0]["rows"]]
    assert listed == [
        ("f", "app", 6),
        ("[unknown]", "libgone.so", 3),
        ("[unknown]", "[unknown]", 1),
    ]
    notice = notices(parsed)["unresolved-symbols"]
    assert "40.0%" in notice and "libgone.so (30.0%)" in notice and "/absent" not in notice


def test_without_stacks_the_tree_is_binary_over_function(tmp_path: Path) -> None:
    script = Script(tmp_path, callchains=False)
    script.spend("f", 3)
    script.spend("g", 1)
    folded = tdreport(script.done(), "--format", "folded").stdout
    assert "app;f 3000\n" in folded and "app;g 1000\n" in folded
    assert "no-call-stacks" in notices(report(script.path, "--children"))


def test_switch_records_give_the_time_blocked_and_preempted(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for preempted, wait in (False, 300_000_000), (True, 20_000_000):
        script.spend("f", 4)
        script.switch(True, preempted=preempted)
        script.switch(False, time=script.now + wait)
    (waits,) = report(script.done())["waits"]
    assert (waits["blocked"], waits["preempted"]) == pytest.approx((0.3, 0.02))
