"""Recordings that a real perf made."""

from pathlib import Path

import pytest

from bench.accuracy import faults
from tests.harness import BUILD, perf_record, report, shared


def blame(folder: Path, turn: int) -> faults.Blame:
    workload = BUILD / "fixtures" / "workloads" / "faults"
    return faults.blame(report, perf_record(folder / "perf.data", *faults.OPTIONS, workload, turn))


def test_long_turns_are_corrected(tmp_path: Path) -> None:
    found = blame(tmp_path, 2000)
    assert found.quality == "ok"
    assert found.corrected < min(1, found.plain / 4)


def test_short_turns_are_marked(tmp_path: Path) -> None:
    found = blame(tmp_path, 4)
    assert found.plain > 25
    assert found.quality == "blended"


@pytest.mark.parametrize("name", ["leader", "leader-throttled", "leader-systemwide", "multiplexed"])
def test_emulated_instructions_take_two_cycles(name: str, tmp_path: Path) -> None:
    (tmp_path / "usr" / "bin").mkdir(parents=True)
    (tmp_path / "usr" / "bin" / "shares").symlink_to(shared("emulated/shares"))
    core = report(shared(f"emulated/n1-{name}.data"), "--symfs", tmp_path)["cores"][0]
    assert [row["name"] for row in core["rows"][:3]] == ["sixty", "thirty", "ten"]
    for row in [core["total"], *core["rows"][:3]]:
        assert row["metrics"]["ipc"] == pytest.approx(0.5, abs=0.001)
        # In that file the ratios differ by a hair, as they would in a loop in step with the period.
        assert row["quality"] == ("in-step" if "systemwide" in name and row["dso"] else "ok")
