"""Real recordings, with perf's own report as the oracle."""

from collections import Counter
from pathlib import Path

import pytest

from tests.harness import BUILD, Json, notices, perf_record, report, rows, run

WORKLOADS = BUILD / "fixtures" / "workloads"
GROUP = "{cpu-clock,page-faults,task-clock}"


def perf_periods(data: Path, n_events: int, *options: str) -> dict[str, list[int]]:
    """Each named function's count of each event."""
    command = ["perf", "report", "-i", str(data), "--stdio", "--group", "--no-children", "-g"]
    text = run(*command, "none", "-F", "period,sym", *options).stdout
    periods: dict[str, list[int]] = {}
    for line in text.splitlines():
        words = line.split()
        if words and words[0] != "#" and not words[n_events + 1].startswith("0"):
            before = periods.get(words[n_events + 1], [0] * n_events)
            periods[words[n_events + 1]] = [a + int(b) for a, b in zip(before, words)]
    return periods


def own_periods(parsed: Json, dso: str) -> dict[str, list[int]]:
    names = [event["name"] for event in parsed["events"]]
    return {
        row["name"]: [row["counts"][name] for name in names]
        for row in parsed["cores"][0]["rows"]
        if row["dso"] == dso and not row["name"].startswith(("[unknown]", f"{dso}+0x"))
    }


@pytest.mark.parametrize("events", [GROUP + ":Su", GROUP + ":u", "{cpu-clock,page-faults}:S"])
def test_counts_agree_with_perf_and_are_conserved(tmp_path: Path, events: str) -> None:
    data = perf_record(tmp_path / "perf.data", "-g", "-e", events, WORKLOADS / "faults", 100, 0.3)
    parsed = report(data)
    ours = own_periods(parsed, "faults")
    assert {"faulting", "never_faulting"} <= set(ours)
    assert ours == perf_periods(data, len(parsed["events"]), "--dsos", "faults")
    for event in parsed["events"]:
        listed = parsed["cores"][0]["rows"]
        assert sum(row["counts"][event["name"]] for row in listed) == event["total"]
    assert all(row["nodes"] == {} for row in parsed["cores"][0]["rows"])
    assert "no-topdown-events" in notices(parsed)


def test_processes_agree_with_perf_through_fork_and_exec(tmp_path: Path) -> None:
    script = f"'{WORKLOADS}/tight' 0.1 & '{WORKLOADS}/divide' 0.1; wait"
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", "sh", "-c", script)
    tids = Counter(run("perf", "script", "-i", data, "-F", "tid").stdout.split())
    threads = report(data, "--by", "thread")["cores"][0]["rows"]
    assert {str(row["tid"]): row["samples"] for row in threads} == tids
    for program in "tight", "divide":
        ours = own_periods(report(data, "--comms", program), program)
        assert ours and ours == perf_periods(data, 1, "--dsos", program)


def test_children_agree_with_perf(tmp_path: Path) -> None:
    command = [str(WORKLOADS / "faults"), "100", "0.2"]
    data = perf_record(tmp_path / "perf.data", "-g", "-e", "cpu-clock", *command)
    stacks = run("perf", "script", "-i", data, "-F", "ip,sym").stdout.split("\n\n")
    inclusive = rows(report(data, "--children"))
    for name in "main", "faulting":
        expected = sum(name in stack.split() for stack in stacks)
        assert inclusive.get(name, {"samples": 0})["samples"] == expected
    assert inclusive["faulting"]["samples"] > 0


@pytest.mark.parametrize("events,missing", [("{cpu-clock,page-faults}:u", False), (None, True)])
def test_openmp_threads_are_there_or_said_to_be_missing(
    tmp_path: Path, events: str | None, missing: bool
) -> None:
    recorded = ["-e", events] if events else ["--no-inherit", "-e", GROUP + ":Su"]
    command = [str(WORKLOADS / "openmp"), "0.3"]
    parsed = report(perf_record(tmp_path / "perf.data", *recorded, *command), "--by", "thread")
    assert len(parsed["cores"][0]["rows"]) == (1 if missing else 4)
    assert ("threads-missing" in notices(parsed)) == missing
