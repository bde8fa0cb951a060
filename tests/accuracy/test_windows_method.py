"""Each part of the estimator for `:S` groups, on the kind of program that needs it."""

import random
from pathlib import Path

import pytest

from tests.accuracy.playing import Playing, Run, margin, rows_of
from tests.harness import notices, report


def random_runs(length: float, count: int, names: str = "fgh") -> list[Run]:
    rng = random.Random(1)
    return [(rng.choice(names), rng.expovariate(1 / length)) for _ in range(count)]


def test_windows_within_correct_long_runs(tmp_path: Path) -> None:
    playing = Playing(tmp_path, random_runs(8, 500))
    path = playing.as_group()
    for name, row in rows_of(path).items():
        assert row["quality"] == "ok"
        assert playing.error(row) < playing.error(rows_of(path, "--raw")[name]) / 10


def test_a_quick_loop_is_left_plain(tmp_path: Path) -> None:
    """Windows that begin and end in f hold more of g than the others do."""
    playing = Playing(tmp_path, [("f", 1.07), ("g", 0.36)] * 2000)
    path = playing.as_group()
    assert playing.error(rows_of(path)["f"]) <= playing.error(rows_of(path, "--raw")["f"]) + 0.01


@pytest.mark.parametrize("long_call,times", [(300, 1), (2.5, 40), (1.9, 60)])
def test_long_calls_do_not_speak_for_many_short_ones(
    tmp_path: Path, long_call: float, times: int
) -> None:
    rng = random.Random(2)
    runs: list[Run] = []
    for _ in range(times):
        runs.append(("f", long_call))
        for _ in range(6000 // times):
            runs += [("g", rng.uniform(0.5, 2.5)), ("f", 0.1, "g")]
    playing = Playing(tmp_path, runs)
    path = playing.as_group()
    row = rows_of(path)["f"]
    assert row["quality"] == "blended" and playing.covers(row)
    assert playing.error(row) < playing.error(rows_of(path, "--raw")["f"]) + 3


def test_a_solvers_kernels_are_corrected_however_short(tmp_path: Path) -> None:
    """h barely holds a window. g never does, and gets what the others shed."""
    playing = Playing(tmp_path, [("f", 9.3), ("g", 0.9), ("h", 1.08)] * 600)
    path = playing.as_group()
    corrected, plain = rows_of(path), rows_of(path, "--raw")
    assert playing.error(corrected["h"]) < 0.1
    assert playing.error(corrected["g"]) < playing.error(plain["g"]) * 0.6
    assert corrected["g"]["quality"] == "blended"


def test_brief_calls_inside_long_runs_are_marked(tmp_path: Path) -> None:
    rng = random.Random(3)
    runs: list[Run] = []
    for _ in range(100):
        for _ in range(150):
            runs += [("f", rng.uniform(0.05, 0.13)), ("g", 0.01)]
        runs.append(("h", 60))
    playing = Playing(tmp_path, runs)
    row = rows_of(playing.as_group())["f"]
    assert playing.error(row) > 5 and row["quality"] == "blended" and margin(row) > 4


def test_accidental_windows_within_widen_the_interval(tmp_path: Path) -> None:
    playing = Playing(tmp_path, random_runs(1, 8000, "fg"))
    row = rows_of(playing.as_group())["f"]
    assert playing.error(row) > 2 and playing.covers(row) and margin(row) > 4.5


def test_two_calls_a_period_apart_are_not_one_run(tmp_path: Path) -> None:
    playing = Playing(tmp_path, [("f", 0.5), ("g", 0.5), ("f", 0.5), ("h", 5.81)] * 600)
    row = rows_of(playing.as_group())["f"]
    assert playing.error(row) > 20 and margin(row) > 15


def test_runs_that_start_and_end_otherwise_are_covered(tmp_path: Path) -> None:
    playing = Playing(tmp_path, [("f", 0.06, "g"), ("f", 4.9), ("f", 0.06, "g"), ("h", 5.21)] * 500)
    row = rows_of(playing.as_group())["f"]
    assert playing.error(row) > 1.4 and playing.covers(row)


@pytest.mark.parametrize("lap", [0.5005, 0.99, 0.9995, 1.002, 1.03])
def test_a_loop_in_step_with_the_period_is_not_sound(tmp_path: Path, lap: float) -> None:
    loop: list[Run] = [("f", 0.5 * lap), ("g", 0.3 * lap), ("h", 0.2 * lap)]
    parsed = report(Playing(tmp_path, loop * round(8000 / lap)).as_group())
    assert {(row["quality"], row["bound"]) for row in parsed["cores"][0]["rows"]} == {
        ("in-step", None)
    }
    assert "in-step" in notices(parsed)


def test_a_phase_in_step_is_not_saved_by_its_own_edges(tmp_path: Path) -> None:
    loop: list[Run] = [("f", 0.5 * 1.002), ("g", 0.5 * 1.002)]
    found = rows_of(Playing(tmp_path, [("h", 500.3), *loop * 4000, ("h", 500)]).as_group())
    assert [found[name]["quality"] for name in "fgh"] == ["in-step", "in-step", "ok"]


def test_variation_among_windows_that_were_all_counted_is_no_error(tmp_path: Path) -> None:
    rng = random.Random(4)
    playing = Playing(tmp_path, [("f", 60, rng.choice("fg")) for _ in range(40)])
    row = rows_of(playing.as_group())["f"]
    assert row["quality"] == "ok" and playing.error(row) < 0.1
    assert margin(row) > 5, "another run may differ by that much"
