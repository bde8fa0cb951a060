"""Files that the first release wrote."""

from pathlib import Path

import pytest

from fixtures.simulator import Method, simulate
from tests.harness import SOURCE, report, rows, tdreport
from tests.store.recordings import solver

_FILES = sorted((SOURCE / "tests" / "store").glob("format-1*.tdp"))


def test_format_1_stays_readable() -> None:
    """Users keep their profiles, so no release writes this file anew. It merges two simulations of
    solver(run=1) on Zen 4 at level 1, of 4,000 windows with seeds 1 and 2. Plain attribution is 7
    points from the truth, so the values need the sums of the correction."""
    profile = SOURCE / "tests" / "store" / "format-1.tdp"
    truth = {"solve": (3918, 50.6), "parse": (2396, 12.9), "pack": (1685, 9.1)}
    for options in ([], ["--children"]):
        found = rows(report(profile, *options))
        for name, (samples, backend_bound) in truth.items():
            row = found[name]
            assert (row["samples"], row["counts"]["cycles"]) == (samples, samples * 750_000)
            node = row["nodes"]["backend_bound"]
            assert node["value"] == pytest.approx(backend_bound, abs=2)
            assert node["low"] < backend_bound < node["high"]
    (core,) = report(profile, "--by", "thread", "--chart", "timeline")["cores"]
    assert (core["model"], len(core["rows"]), len(core["timeline"]["lanes"])) == ("zen4", 2, 3)
    assert [rank["name"] for rank in core["ranks"]] == ["rank-0.data", "rank-1.data"]


def test_format_1_of_events_that_sample_themselves_stays_readable(tmp_path: Path) -> None:
    """Written by the first release, from the recording that is made here. It has no pairs of
    samples, so its intervals allow for the worst skid."""
    method = Method(sampling="events", level=1)
    simulate(tmp_path / "run.data", solver(), "zen4", method, windows=3000, seed=1)
    old = rows(report(SOURCE / "tests" / "store" / "format-1-events.tdp"))
    new = rows(report(tmp_path / "run.data"))
    assert list(old) == list(new)
    for name, row in old.items():
        assert row["counts"] == new[name]["counts"]
        for node, figures in row["nodes"].items():
            assert figures["value"] == new[name]["nodes"][node]["value"]
            assert figures["high"] >= new[name]["nodes"][node]["high"]


def test_format_1_tells_a_filter_of_frames_by_its_rows() -> None:
    """Saved from the simulation of format-1-events.tdp with --children --symbols main."""
    profile, only = SOURCE / "tests" / "store" / "format-1-frames.tdp", ["--symbols", "main"]
    assert list(rows(report(profile, *only, "--children"))) == ["main"]
    assert "--symbols main --children" in tdreport(profile, *only, status=1).stderr


def test_format_1_has_real_times_for_the_intervals_of_perf_stat() -> None:
    """Saved from 300 intervals of 250.1 ms, with as many page faults in each as its number."""
    (core,) = report(SOURCE / "tests" / "store" / "format-1-counts.tdp")["cores"]
    slices = core["timeline"]["lanes"][0]["slices"]
    assert [(part["start"], part["counts"]["page-faults"]) for part in slices] == [
        (second, 16 * second + 10) for second in range(75)
    ]


@pytest.mark.parametrize("old", _FILES, ids=lambda path: path.name)
def test_saving_anew_loses_nothing(tmp_path: Path, old: Path) -> None:
    tdreport(old, "-o", tmp_path / "new.tdp")
    for options in ([], ["--children"], ["--chart", "timeline"]):
        assert report(tmp_path / "new.tdp", *options) == report(old, *options)
