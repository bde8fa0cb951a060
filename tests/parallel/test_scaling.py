"""Elapsed time in comparisons, and sleeps."""

from pathlib import Path

import pytest
from pytest import approx

from fixtures.elf import write_binary
from fixtures.perfdata import PID, SOFTWARE, Event, Group
from tests.figures.svg import Figure
from tests.harness import report, rows, tdreport
from tests.parallel.team import CLOCK, MS, Team, steps
from tests.store.test_compare import compare


def recorded(path: Path, *threads: list[str | None]) -> Path:
    team = Team(path.parent, path.name)
    team.run(*threads)
    return team.done()


def test_sleep_at_either_end_is_elapsed_time(tmp_path: Path) -> None:
    work, sleep = steps(("solve", 10)), steps((None, 15))
    slow = recorded(tmp_path / "slow.data", sleep + work + sleep)
    parsed = compare(slow, recorded(tmp_path / "fast.data", work))
    assert "speedup" not in parsed["runs"][0]
    assert (parsed["runs"][1]["speedup"], parsed["runs"][1]["speedup_significant"]) == (4, True)
    assert parsed["summaries"][0]["text"].startswith(
        "fast runs in 100 ms against 400 ms, a speed-up of 4.00, with 1.00 CPUs busy against 0.25."
    )
    refusal = tdreport("compare", slow, tmp_path / "fast.data", "--chart", "scaling", status=1)
    assert "different numbers of threads" in refusal.stderr


def test_activities_are_compared_one_by_one(tmp_path: Path) -> None:
    before = recorded(tmp_path / "before.data", steps(("solve", 10), ("barrier", 30)))
    after = recorded(tmp_path / "after.data", steps(("solve", 10), ("barrier", 10)))
    table = tdreport("compare", before, after, "--by", "activity").stdout
    lines = [line.split()[:5] for line in table.splitlines()]
    assert ["useful", "100", "ms", "100", "ms"] in lines
    assert ["openmp", "300", "ms", "100", "ms"] in lines


def test_repeats_keep_work_and_waiting_apart(tmp_path: Path) -> None:
    files = [
        recorded(tmp_path / f"{wait}.data", steps(("solve", 10), ("barrier", wait)))
        for wait in (3, 4, 7, 8)
    ]
    for run in compare(*files, "--labels", "a,a,b,b")["runs"]:
        assert run["cores"][0]["useful"]["samples"] == 200


def test_scaling(tmp_path: Path) -> None:
    one = recorded(tmp_path / "one.data", steps(("solve", 60)))
    two = recorded(
        tmp_path / "two.data", steps(("solve", 40)), steps(("solve", 28), ("barrier", 8), (None, 4))
    )
    run = compare(one, two)["runs"][1]
    assert run["speedup"] == 1.5
    assert run["scaling"] == {
        "workers": 2,
        "efficiency": 75,
        "computation_scaling": approx(100 * 60 / 68),
        "parts": {"useful": 75, "openmp": 10, "mpi": 0, "locks": 0, "extra_work": 10, "off_cpu": 5},
    }
    figure = Figure("compare", one, two, "--chart", "scaling", "--width", "ieee")
    widths = {title: box.width for title, box in figure.segments("two").items()}
    assert widths["Useful work"] / widths["Not running"] == approx(15, rel=0.01)
    table = tdreport("compare", one, two, "--chart", "scaling", "--format", "tex").stdout
    assert "Speed-up" in table and "1.50" in table


def test_repeats_have_their_own_workers(tmp_path: Path) -> None:
    files = [
        recorded(tmp_path / f"{i}.data", *[["solve"] * length] * threads)
        for i, (threads, length) in enumerate([(1, 400), (1, 402), (2, 199), (2, 201)])
    ]
    run = compare(*files, "--labels", "one,one,two,two")["runs"][1]
    assert (run["parallel"]["workers"], run["parallel"]["elapsed"]) == (2, approx(0.2))
    assert run["speedup"] == approx(401 / 200)


@pytest.mark.parametrize(
    "event",
    [
        Event("context-switches", SOFTWARE, 3, period=1),
        Event("offcpu-time", SOFTWARE, 10, period=1),
    ],
    ids=lambda event: event.name,
)
def test_sleeps_by_stack(tmp_path: Path, event: Event) -> None:
    team = Team(tmp_path, groups=[Group([CLOCK], read=False), Group([event], read=False)])
    sleeps = [("main;setup;read;schedule", 30), ("main;GOMP_parallel;barrier;do_futex", 5)] * 2
    for stack, length in sleeps:
        team.run(["main;solve"] * 10)
        if event.name == "context-switches":
            for asleep, preempted in ((length, False), (7, True)):
                team.at(stack if not preempted else "main;solve;schedule", event=1, time=team.now)
                team.switch(True, preempted=preempted)
                team.switch(False, time=team.now + asleep * MS)
    team.exit(pid=PID)
    for stack, length in sleeps * (event.name == "offcpu-time"):
        team.at(stack, event=1, period=length * MS, time=0xFFFFFFFF00000000)
    team.write(team.path)
    found = team.report()["sleeps"]
    assert [(s["stack"], s["seconds"], s["count"], s["activity"]) for s in found] == [
        (["read", "setup", "main"], 0.06, 2, None),
        (["barrier", "GOMP_parallel", "main"], 0.01, 2, "openmp"),
    ]
    assert "read ← setup ← main" in tdreport(team.path).stdout
    saved = tmp_path / "saved.tdp"
    tdreport(team.path, "--kallsyms", team.kallsyms, "-o", saved)
    assert report(saved)["sleeps"] == found
    assert rows(report(saved, "--off-cpu"))["read"]["counts"] == {"offcpu-time": 60 * MS}
    folded = tdreport(saved, "--off-cpu", "--format", "folded").stdout
    assert f"main;setup;read;schedule {60 * MS}" in folded


def test_off_cpu_needs_sleeps(tmp_path: Path) -> None:
    file = recorded(tmp_path / "perf.data", ["solve"])
    assert "record --off-cpu" in tdreport(file, "--off-cpu", status=1).stderr


def test_a_program_with_ko_in_its_name_is_no_kernel_module(tmp_path: Path) -> None:
    off_cpu = Event("offcpu-time", SOFTWARE, 10, period=1)
    team = Team(tmp_path, groups=[Group([CLOCK], read=False), Group([off_cpu], read=False)])
    for i, (name, function) in enumerate([("libmd.kokkos.so", "fence"), ("nfs.ko.xz", "fetch")]):
        binary = write_binary(tmp_path / name, [function], (i + 20) << 24)
        team.mmap(binary.path, binary.start, binary.length)
        team.addresses |= binary.addresses
    team.run(["main;solve"])
    team.at("main;fence;fetch;schedule", event=1, period=MS, time=0xFFFFFFFF00000000)
    assert [sleep["stack"] for sleep in team.report()["sleeps"]] == [["fence", "main"]]
