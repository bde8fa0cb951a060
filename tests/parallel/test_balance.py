"""Workers and their efficiency, in recordings whose every figure is known."""

import re
from pathlib import Path

import pytest
from pytest import approx

from fixtures.perfdata import HARDWARE, PID, Event, Group, Machine
from tests.harness import Json, report, rows, tdreport
from tests.parallel.team import MS, Team, steps

SOLVE, SPIN, MPI = "main;GOMP_parallel;solve", "main;GOMP_parallel;barrier", "main;MPI_Wait"
BUSY = steps((SOLVE, 30))


def efficiencies(parallel: Json) -> list[float]:
    names = ["load_balance", "communication_efficiency", "parallel_efficiency"]
    return [round(parallel[name], 1) for name in names]


@pytest.mark.parametrize("wait, waiting", [(SPIN, 100 / 3), (None, 0)])
def test_spinning_and_sleeping_give_the_same(tmp_path: Path, wait: str, waiting: float) -> None:
    team = Team(tmp_path)
    team.run(BUSY + [None] * 100, steps((SOLVE, 10), (wait, 20)))
    parsed = team.report()
    parallel = parsed["parallel"]
    assert (parallel["workers"], parallel["elapsed"]) == (2, 0.4)
    assert efficiencies(parallel) == [66.7, 75, 50]
    assert parallel["activities"]["openmp"] == approx(waiting)
    assert rows(parsed)["solve"]["balance"] == {"min": 0.1, "mean": 0.2, "max": 0.3}
    finding = parsed["cores"][0]["findings"][0]
    assert (finding["name"], finding["saving"]) == ("solve", 0.1)


def test_callees_count_once_in_a_balance(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(steps(("main;solve;solve;exp", 30)), steps(("main;solve;exp", 5), ("main;solve", 5)))
    assert rows(team.report("--children"))["solve"]["balance"] == approx(
        {"min": 0.1, "mean": 0.2, "max": 0.3}
    )


def test_helpers_are_no_workers(tmp_path: Path) -> None:
    team = Team(tmp_path)
    logger, progress = steps(("log", 1), (None, 29)), steps(("MPI_Wait;poll", 30))
    pool = steps(("steal", 30))
    team.run(BUSY, steps((SOLVE, 10), (SPIN, 20)), logger, progress, pool)
    assert team.report()["parallel"]["workers"] == 2
    assert efficiencies(team.report()["parallel"])[0] == 66.7


@pytest.mark.parametrize("idle", [steps((SPIN, 30)), steps((SOLVE, 1), (None, 29))])
def test_a_worker_with_next_to_no_work_counts(tmp_path: Path, idle: list[str | None]) -> None:
    team = Team(tmp_path)
    team.run(BUSY, idle)
    assert team.report()["parallel"]["load_balance"] == approx(50, abs=2)


def test_threads_started_for_each_step_are_one_team(tmp_path: Path) -> None:
    team = Team(tmp_path)
    for step in range(10):
        team.run(["main;setup"] * 10)
        tids = [PID + 1 + 2 * step, PID + 2 + 2 * step]
        for tid in tids:
            team.fork(tid=tid)
        team.run(["solve"] * 30, ["solve"] * 10, first=1 + 2 * step)
        for tid in tids:
            team.exit(tid=tid)
    assert team.report()["parallel"]["workers"] == 2
    assert efficiencies(team.report()["parallel"]) == [66.7, 75, 50]


def test_processes_that_come_and_go_are_no_team(tmp_path: Path) -> None:
    team = Team(tmp_path)
    for first in range(PID + 100, PID + 120, 2):
        for pid in (first, first + 1):
            team.fork(pid=pid)
        for _ in range(20):
            team.at("solve", pid=first)
            team.at("solve", pid=first + 1)
        for pid in (first, first + 1):
            team.exit(pid=pid)
    assert "parallel" not in team.report()


def test_threads_with_tasks_of_their_own_are_balanced(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(steps(("main;solve", 30)), steps(("setup", 30)))
    assert team.report()["parallel"]["load_balance"] == 100
    assert team.report()["cores"][0]["findings"] == []


@pytest.mark.parametrize("groups", [1, 2])
def test_cycles_become_seconds(tmp_path: Path, groups: int) -> None:
    """At 2.5 GHz, with groups that count at once and threads that sleep half of the time."""
    cycles = Group([Event("cycles", HARDWARE, 0, period=2_500_000)], read=False)
    team = Team(tmp_path, groups=[cycles] * groups)
    start = team.now
    for ms in range(400):
        for thread in range(2):
            for event in range(groups * (ms % 40 < (20, 10)[thread])):
                team.at(SOLVE, tid=PID + thread, event=event, time=start + (ms + 1) * MS)
    team.now = start + 400 * MS
    assert efficiencies(team.report()["parallel"]) == [75, 50, 37.5]
    assert rows(team.report())["solve"]["balance"]["max"] == approx(0.2)


def test_no_efficiency_rests_on_too_little(tmp_path: Path) -> None:
    few, lossy = Team(tmp_path, "few.data"), Team(tmp_path, "lossy.data")
    few.run([SOLVE] * 20, [SOLVE] * 10)
    lossy.run(BUSY, BUSY)
    lossy.lost(100)
    for team, cause in ((few, "too few samples"), (lossy, "not sampled")):
        parallel = team.report()["parallel"]
        assert parallel["load_balance"] is None and cause in parallel["caveat"]
        assert cause in tdreport(team.path).stdout


def test_filters(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(["main;setup"] * 300 + BUSY, [None] * 300 + steps((SOLVE, 10), (SPIN, 20)))
    later = team.report("--time", "50%-100%")["parallel"]
    assert efficiencies(later) == approx([66.7, 100, 66.7], abs=0.5)
    assert "parallel" not in team.report("--symbols", "solve")


def job(folder: Path, *ranks: list[list[str | None]], name: str = "node") -> list[Path]:
    files = []
    for number, threads in enumerate(ranks):
        team = Team(folder, f"{name}{number}.data", machine=Machine(cpus=2))
        team.now += number
        team.run(*threads)
        files.append(team.done())
    return files


def test_ranks_with_threads(tmp_path: Path) -> None:
    files = job(
        tmp_path,
        [steps((SOLVE, 40)), steps((SOLVE, 20), (SPIN, 20))],
        [steps((SOLVE, 20), (MPI, 20)), steps((SOLVE, 10), (SPIN, 30))],
    )
    parallel = report(*files)["parallel"]
    assert (parallel["workers"], parallel["processes"]) == (4, 2)
    assert efficiencies(parallel) == [56.2, 100, 56.2]
    assert efficiencies(parallel["mpi"]) == efficiencies(parallel["threads"]) == [75, 100, 75]


def test_a_launcher_is_no_rank(tmp_path: Path) -> None:
    team = Team(tmp_path, command_line=["perf", "record", "--", "mpirun", "-n", "2", "./app"])
    team.comm("mpirun")
    for pid in (PID + 10, PID + 20):
        team.fork(pid=pid)
        team.start("app", pid)
    for _ in range(100):
        team.at(MPI)
        team.at("main;solve", pid=PID + 10)
        team.at(MPI, pid=PID + 20)
    parsed = team.report()
    assert (parsed["program"], parsed["parallel"]["workers"]) == ("app", 2)


def test_repeats_are_no_ranks(tmp_path: Path) -> None:
    files = job(tmp_path, [BUSY], [BUSY[:200]], name="try")
    assert "parallel" not in report(*files)
    assert report(*files, "--ranks")["parallel"]["load_balance"] == approx(250 / 3)


@pytest.mark.parametrize("options", [[], ["--children"], ["--by", "dso"], ["--by", "thread"]])
def test_saving_and_merging_lose_nothing(tmp_path: Path, options: list[str]) -> None:
    ranks = [[steps((SOLVE, n), (MPI + ";memcpy", 30 - n))] for n in (30, 10, 0, 20)]
    files = job(tmp_path, *ranks)
    saved = [file.with_suffix(".tdp") for file in files]
    for file, profile in zip(files, saved):
        tdreport(file, "-o", profile)
    tdreport(saved[3], saved[0], "-o", tmp_path / "a.tdp")
    tdreport(saved[2], saved[1], "-o", tmp_path / "b.tdp")
    direct = report(*files, *options)
    assert report(tmp_path / "b.tdp", tmp_path / "a.tdp", *options) == direct
    assert (direct["parallel"]["workers"], direct["parallel"]["load_balance"]) == (4, 50)
    if "--by" not in options:
        assert rows(direct)["solve"]["balance"] == {"min": 0, "mean": 0.15, "max": 0.3}


def test_a_saved_profile_keeps_activities_under_a_filter(tmp_path: Path) -> None:
    (file,) = job(tmp_path, [BUSY, steps((SOLVE, 10), (MPI + ";memcpy", 20))])
    tdreport(file, "-o", tmp_path / "saved.tdp")
    parsed = report(tmp_path / "saved.tdp", "--tid", PID + 1)
    assert rows(parsed)["memcpy"]["activity"] == "mpi"
    assert parsed["cores"][0]["useful"]["samples"] == 100
    refusal = tdreport(tmp_path / "saved.tdp", "--activities", "/dev/null", status=1)
    assert "when you save" in refusal.stderr


def test_intervals_stay_within_0_and_100(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(steps((SOLVE, 4), (SPIN, 4)), steps((SOLVE, 4), (SPIN, 4)))
    margin = team.report()["parallel"]["margin"]
    found = re.search(r"Load balance +100.0 +(\S+) to 100.0 ", tdreport(team.path).stdout)
    assert margin > 5 and found and float(found[1]) == approx(100 - margin, abs=0.1)
