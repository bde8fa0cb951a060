"""Recordings so simple that the right answer is exact."""

import random
from collections.abc import Sequence
from pathlib import Path

import pytest

from fixtures.perfdata import HARDWARE, SOFTWARE, Event, Group
from fixtures.simulator import Method, example, simulate
from tests.accuracy.playing import margin
from tests.harness import Json, notices, report, rows
from tests.report.scripted import (
    CYCLES,
    INSTRUCTIONS,
    PERIOD,
    SAPPHIRE_RAPIDS,
    Script,
    topdown_counts,
    topdown_group,
)

LEVEL_1 = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")
BEHAVIOURS = {"f": (70, 5, 5, 20), "g": (10, 5, 15, 70), "h": (25, 35, 30, 10)}


def topdown(folder: Path, runs: Sequence[tuple[str, int]], *options: str) -> Json:
    """Every window holds just the function at its end."""
    script = Script(folder, [topdown_group()], SAPPHIRE_RAPIDS)
    for name, windows in runs:
        script.spend(f"main;{name}", windows, topdown_counts(*BEHAVIOURS[name], 1, 1, 1, 1))
    return report(script.done(), *options)


def assert_exact(row: Json) -> None:
    for node, value in zip(LEVEL_1, BEHAVIOURS[row["name"]]):
        assert row["nodes"][node]["value"] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("length", [10, 50, 400])
def test_constant_runs_are_exact(tmp_path: Path, length: int) -> None:
    parsed = topdown(tmp_path, [(name, length) for name in "fgh" * (400 // length)])
    assert "blended" not in notices(parsed)
    for row in rows(parsed).values():
        assert_exact(row)
        assert row["quality"] == "ok" and margin(row, "retiring") < 1.5


def test_unmixed_windows_in_random_order_are_exact(tmp_path: Path) -> None:
    names = random.Random(1).choices("fgh", [6, 3, 1], k=3000)
    for row in rows(topdown(tmp_path, [(name, 1) for name in names])).values():
        assert_exact(row)
        assert row["quality"] == "blended", "samples cannot show that runs last a whole window"


def test_samples_locked_to_a_loop_keep_plain_values(tmp_path: Path) -> None:
    for row in rows(topdown(tmp_path, [(name, 1) for name in "fgh" * 300])).values():
        assert_exact(row)
        assert row["quality"] == "blended"


@pytest.mark.parametrize("windows", [1, 2, 3, 20])
def test_few_samples_are_exact_but_thin(tmp_path: Path, windows: int) -> None:
    for row in rows(topdown(tmp_path, [("f", windows), ("g", windows)])).values():
        assert_exact(row)
        assert row["quality"] == "thin" and margin(row, "retiring") > 0.5


def test_the_whole_is_the_sum_of_sound_windows(tmp_path: Path) -> None:
    total = topdown(tmp_path, [("h", 1), *[("f", 1), ("g", 3)] * 100])["cores"][0]["total"]
    assert total["nodes"]["retiring"]["value"] == pytest.approx((70 + 3 * 10) / 4)
    assert total["quality"] == "ok"


def test_a_filter_changes_no_function(tmp_path: Path) -> None:
    runs = [(name, 3) for name in random.Random(2).choices("fgh", k=300)]
    alone = rows(topdown(tmp_path, runs, "--symbols", "g"))
    assert list(alone) == ["g"]
    assert_exact(alone["g"])


def test_an_event_that_never_occurs_cannot_blend(tmp_path: Path) -> None:
    events = [Event("cpu-clock", SOFTWARE, 0, period=PERIOD), Event("page-faults", SOFTWARE, 2)]
    script = Script(tmp_path, [Group(events)])
    for name in random.Random(3).choices("fgh", k=1000):
        script.spend(name, 1, [PERIOD, 0])
    assert {row["quality"] for row in rows(report(script.done())).values()} == {"ok"}


@pytest.mark.parametrize("seed", range(4))
def test_windows_that_ignore_their_function_are_blended(tmp_path: Path, seed: int) -> None:
    rng = random.Random(seed)
    script = Script(tmp_path)
    for name in rng.choices("fg", k=2000):
        script.spend(name, 1, [PERIOD, rng.randint(980, 1020)])
    assert {row["quality"] for row in rows(report(script.done())).values()} == {"blended"}


def test_a_row_with_no_sound_window_is_plain_and_says_why(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for _ in range(50):
        script.spend("f", 10)
        script.lost(5)
        script.spend("g", 1, [PERIOD, 3 * PERIOD])
    row = rows(report(script.done()))["g"]
    assert (row["metrics"]["ipc"], row["quality"]) == (3, "lost-samples")


def test_metrics_alone_are_corrected(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for _ in range(100):
        for name, ipc in (("f", 3), ("g", 1)):
            script.spend(name, 1, [PERIOD, 2 * PERIOD])
            script.spend(name, 9, [PERIOD, ipc * PERIOD])
    corrected, plain = (rows(report(script.done(), *raw)) for raw in ([], ["--raw"]))
    assert [corrected[name]["metrics"]["ipc"] for name in "fg"] == [3, 1]
    assert plain["f"]["metrics"]["ipc"] == pytest.approx(2.9)
    assert corrected["f"]["counts"] == plain["f"]["counts"]
    assert corrected["f"]["quality"] == "ok"


def test_a_group_with_few_samples_gives_wide_intervals(tmp_path: Path) -> None:
    stalls = Event("stalled-cycles-backend", HARDWARE, 8)
    front = Event("stalled-cycles-frontend", HARDWARE, 7)
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS, stalls]), Group([CYCLES, front])])
    script.spend("f", 500, [PERIOD, PERIOD, 400])
    script.spend("f", 3, [PERIOD, 300], event=3)
    row = rows(report(script.done()))["f"]
    assert margin(row, "backend_bound") < 1 and margin(row, "frontend_bound") > 10
    assert row["quality"] == "thin"


def test_a_hybrid_cpus_groups_do_not_take_turns(tmp_path: Path) -> None:
    """Each core type is counted all the time, so its total is sound however its phases differ."""
    truth = simulate(tmp_path / "perf.data", example(threads=4), "alderlake", Method(), 8000)
    for core, true in zip(report(tmp_path / "perf.data")["cores"], truth["cores"], strict=True):
        assert core["total"]["quality"] == "ok"
        value = core["total"]["nodes"]["backend_bound"]["value"]
        assert value == pytest.approx(true["total"]["nodes"]["backend_bound"], abs=0.5)


@pytest.mark.parametrize("read", [True, False])
def test_moves_within_a_row_are_not_all_entries(tmp_path: Path, read: bool) -> None:
    """h has nearly all the samples, under two callers in turn."""
    own = Event(INSTRUCTIONS.name, HARDWARE, INSTRUCTIONS.config, period=0 if read else PERIOD)
    script = Script(tmp_path, [Group([CYCLES, own], read=read)])
    for turn, stack in enumerate(["main;f;h", "main;g;h"] * 1000):
        for event in range(2 - read):
            script.spend(stack if turn % 99 else "main", 1, [PERIOD, PERIOD], event=event)
    assert rows(report(script.done(), "--children"))["h"]["quality"] == "ok"


def test_equal_ratios_in_long_runs_are_sound(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for name in "fgh" * 10:
        script.spend(name, 100)
    assert {row["quality"] for row in rows(report(script.done())).values()} == {"ok"}
