"""What findings and notes say about waiting, and about the kernel."""

from pathlib import Path

import pytest

from fixtures.perfdata import Machine
from tests.harness import Json, Word, page_data, report, tdreport
from tests.parallel.team import MS, Team, steps


def findings(team: Team, *options: Word) -> list[Json]:
    found: list[Json] = team.report(*options)["cores"][0]["findings"]
    return found


@pytest.mark.parametrize(
    "stack, caller, call",
    [
        ("main;solve;MPI_Wait;memcpy", "solve", "MPI_Wait"),
        ("main;solve;MPI_Bcast", "solve", "MPI_Bcast"),  # linked statically
        ("main;GOMP_parallel;solve;MPI_Wait", "solve", "MPI_Wait"),
    ],
)
def test_waiting_names_the_programs_caller(
    tmp_path: Path, stack: str, caller: str, call: str
) -> None:
    team = Team(tmp_path)
    team.run(steps(("main;solve", 2), (stack, 6), ("main;setup;MPI_Wait", 2)))
    (found,) = findings(team, "--children")
    assert found["name"] == caller and f"calls of {call} hold 75% of that" in found["text"]
    assert f"calls of {call}" in tdreport(team.path, "--format", "svg").stdout


def test_a_plain_table_points_to_the_callers_as_its_saved_profile_does(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(steps(("main;solve", 2), ("main;solve;MPI_Wait", 6)))
    (found,) = findings(team)
    assert found["name"] == "MPI_Wait" and "--children" in found["text"]
    tdreport(team.path, "-o", tmp_path / "saved.tdp")
    assert report(tmp_path / "saved.tdp")["cores"][0]["findings"] == [found]


def test_the_page_tells_callers_that_work_from_the_runtime(tmp_path: Path) -> None:
    team = Team(tmp_path)
    team.run(steps(("main;solve", 2), ("main;solve;MPI_Wait", 6)))
    html = tdreport(team.done(), "--format", "html").stdout
    (view,) = page_data(html)["views"]
    waiting = [figures for figures in view["frameFigures"] if "wait" in figures]
    assert [figures.get("works") for figures in waiting] == [True, None]
    assert view["mostlyWaiting"]["colour"] in tdreport(team.path, "--format", "svg").stdout


@pytest.mark.parametrize("callchains", [True, False])
@pytest.mark.parametrize("work, expected", [(6, ["clear_page"]), (60, [])])
def test_page_faults_are_a_finding(
    tmp_path: Path, callchains: bool, work: int, expected: list[str]
) -> None:
    team = Team(tmp_path, callchains=callchains)
    fault = "main;solve;handle_mm_fault"
    team.run(steps(("main;solve", work), (fault, 1), (fault + ";clear_page", 3)))
    found = findings(team)
    assert [one["name"] for one in found] == expected
    assert all("page faults" in one["text"] and "at least 40%" in one["text"] for one in found)


@pytest.mark.parametrize("pause, noted", [(None, True), ("main;GOMP_parallel;barrier", False)])
def test_time_off_the_cpu_is_noted(tmp_path: Path, pause: str | None, noted: bool) -> None:
    team = Team(tmp_path)
    team.run(*[steps((pause, 10), ("main;solve", 10))] * 2)
    team.done()
    for form in ("text", "svg"):
        assert ("asleep" in tdreport(team.path, "--format", form).stdout) == noted


@pytest.mark.parametrize("cpus, imbalanced", [(8, True), (2, False)])
def test_threads_that_take_turns_need_no_balance(
    tmp_path: Path, cpus: int, imbalanced: bool
) -> None:
    team = Team(tmp_path, machine=Machine(cpus=cpus))
    spread = ["main", "main;solve", "main;setup", "main;log", "main;exp", "main;memcpy"]
    for step, stack in enumerate(spread * 60):
        for thread in range(3 if step < 240 else 1):
            team.at(stack, tid=team.pid + thread, cpu=thread % cpus, time=team.now + MS)
    assert [one["name"] for one in findings(team)] == ([None] if imbalanced else [])
