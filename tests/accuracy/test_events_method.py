"""Each part of the estimator for events that sample themselves."""

import random
from pathlib import Path

from tests.accuracy.playing import Playing, Run, margin, rows_of
from tests.harness import report


def loop(length: float, periods: int = 4000) -> list[Run]:
    rng = random.Random(1)
    laps = range(round(periods / length / 3))
    return [(name, length * rng.uniform(0.5, 1.5)) for _ in laps for name in "fgh"]


def test_skid_is_allowed_for_in_short_functions(tmp_path: Path) -> None:
    playing = Playing(tmp_path, loop(0.05))
    for row in rows_of(playing.as_events(skid=0.012)).values():
        assert playing.error(row) > 8 and row["quality"] == "blended"
        assert playing.covers(row)


def test_close_samples_show_that_kernels_outlast_the_skid(tmp_path: Path) -> None:
    playing = Playing(tmp_path, loop(3, 20000))
    assert rows_of(playing.as_events())["f"]["quality"] == "ok"


def test_long_runs_need_no_close_samples(tmp_path: Path) -> None:
    playing = Playing(tmp_path, loop(100))
    assert rows_of(playing.as_events(period_ns=10**9))["f"]["quality"] == "ok"


def test_samples_of_one_interrupt_show_nothing(tmp_path: Path) -> None:
    """Here a period lasts 100 ns, and runs outlast only the gaps that are too short to count."""
    playing = Playing(tmp_path, loop(1, 20000))
    assert rows_of(playing.as_events(period_ns=100))["f"]["quality"] == "blended"


def test_a_frequency_needs_runs_of_many_periods(tmp_path: Path) -> None:
    short, long = (Playing(tmp_path, loop(length, 20000)) for length in (3, 100))
    assert rows_of(short.as_events(frequency=True))["f"]["quality"] == "blended"
    assert rows_of(long.as_events(frequency=True))["f"]["quality"] == "ok"


def test_phases_are_not_noise(tmp_path: Path) -> None:
    total = report(Playing(tmp_path, loop(600, 20000)).as_events())["cores"][0]["total"]
    assert total["quality"] == "ok" and margin(total) < 2


def test_a_few_samples_give_wide_intervals(tmp_path: Path) -> None:
    playing = Playing(tmp_path, [("g", 5000), ("f", 40), ("g", 5000)])
    row = rows_of(playing.as_events())["f"]
    assert row["quality"] == "thin" and margin(row) > 8 and playing.covers(row)


def test_a_marked_row_has_the_verdict_that_its_intervals_support(tmp_path: Path) -> None:
    parsed = report(Playing(tmp_path, loop(0.05)).as_events())
    found = {row["name"]: (row["quality"], row["bound"]) for row in parsed["cores"][0]["rows"]}
    assert found["f"] == ("blended", "backend_bound")
    assert found["h"] == ("blended", "bad_speculation")
    assert " ± " in parsed["cores"][0]["findings"][0]["text"]


def test_a_small_row_needs_more_for_a_verdict(tmp_path: Path) -> None:
    playing = Playing(tmp_path, [*loop(0.05), ("f", 40000)])
    row = rows_of(playing.as_events())["h"]
    assert (row["quality"], row["bound"]) == ("blended", None)
