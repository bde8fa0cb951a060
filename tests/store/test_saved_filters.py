"""Filters on saved profiles, against the same on their recordings."""

import statistics
from pathlib import Path

import pytest

from fixtures.perfdata import Group, Recording
from fixtures.simulator import Method, example, simulate
from tests.harness import Json, report, rows, shared, tdreport
from tests.store.recordings import CYCLES, XEON, record, save

_SIMULATIONS = {
    "leader": ("sapphirerapids", Method()),
    "events": ("zen4", Method(sampling="events", level=1)),
    "troubled": ("neoverse-v2", Method(idle=0.2, switch_records=True, loss=0.05)),
}


def counted(parsed: Json) -> object:
    """All that is not an estimate."""
    tables = [
        [(row["name"], row["samples"], row["share"], row["counts"]) for row in core["rows"]]
        for core in parsed["cores"]
    ]
    ranks = [(rank["name"], rank["samples"]) for rank in parsed["cores"][0].get("ranks", [])]
    return parsed["events"], parsed["filters"], parsed.get("waits"), tables, ranks


@pytest.mark.parametrize("case", _SIMULATIONS)
def test_a_thread_has_the_same_counts_and_nearly_the_same_figures(
    tmp_path: Path, case: str
) -> None:
    data = tmp_path / "run.data"
    simulate(data, example(threads=3), *_SIMULATIONS[case], windows=9000)
    profile = save(data, output=tmp_path / "run.tdp")
    tid = str(report(data, "--by", "thread")["cores"][0]["rows"][1]["tid"])
    for by in ("function", "dso", "process", "thread", "total"):
        later, direct = (report(file, "--tid", tid, "--by", by) for file in (profile, data))
        assert counted(later) == counted(direct)
        large = [name for name, row in rows(direct).items() if row["share"] > 5]
        widths = []
        for name in large:
            for node, figures in rows(direct)[name]["nodes"].items():
                found = rows(later)[name]["nodes"][node]
                assert figures["low"] <= found["value"] <= figures["high"]
                if figures["high"] > figures["low"]:
                    widths.append(
                        (found["high"] - found["low"]) / (figures["high"] - figures["low"])
                    )
        assert 0.5 < statistics.median(widths) < 2


@pytest.mark.parametrize(
    "options",
    [["--comms", "chrome,perf"], ["--pid", "0"], ["--dsos", "chrome", "--tid", "1-20000"]],
)
def test_a_real_system_wide_recording(tmp_path: Path, options: list[str]) -> None:
    data = shared("corpus/multi-6events-busy-systemwide.data")
    later = report(save(data, output=tmp_path / "run.tdp"), *options)
    assert 0 < later["events"][0]["total"] < report(data)["events"][0]["total"]
    assert counted(later) == counted(report(data, *options))


def test_a_command_is_the_name_that_a_task_had_at_the_time(tmp_path: Path) -> None:
    recording = Recording([Group([CYCLES], read=False)], XEON)
    for name, samples in [("launcher", 3), ("solver", 40)]:
        recording.comm(name, exec=True)
        for _ in range(samples):
            recording.sample(0x1000)
    profile = save(recording.write(tmp_path / "run.data"), output=tmp_path / "run.tdp")
    assert report(profile, "--comms", "launcher")["cores"][0]["total"]["samples"] == 3


def test_a_rank_of_a_saved_merge(tmp_path: Path) -> None:
    ranks = [
        record(tmp_path / f"{pid}.data", {"app": {"solve": pid, "parse": 50}}, pid=pid)
        for pid in (100, 200, 300)
    ]
    job = save(*ranks, output=tmp_path / "job.tdp")
    for options in (["--pid", "200"], ["--symbols", "parse"], ["--dsos", "app", "--pid", "300"]):
        assert counted(report(job, *options)) == counted(report(*ranks, *options))
    assert rows(report(job, "--pid", "200"))["solve"]["samples"] == 200


@pytest.fixture
def data(tmp_path: Path) -> Path:
    simulate(tmp_path / "run.data", example(threads=2), windows=500)
    return tmp_path / "run.data"


@pytest.mark.parametrize(
    "options",
    [
        ["--children"],
        ["--format", "svg"],
        ["--format", "folded"],
        ["--by", "line"],
        ["--by", "cpu"],
    ],
)
def test_what_the_sums_cannot_give_is_refused(data: Path, options: list[str]) -> None:
    profile = save(data, output=data.with_suffix(".tdp"))
    refusal = tdreport(profile, "--tid", "1000", *options, status=1).stderr
    assert "--tid 1000" in refusal and "except for a table" in refusal


@pytest.mark.parametrize(
    "option, saved, same, other",
    [
        ("--tid", "1000,1001,1002", "1001-1002,1000", "1000-1003"),
        ("--symbols", "main,solve", "solve, main", "main"),
        ("--time", "0%-10%", "10%/1", "0%-20%"),
    ],
)
def test_a_filter_is_known_however_it_is_typed(
    data: Path, option: str, saved: str, same: str, other: str
) -> None:
    profile = save(data, option, saved, output=data.with_suffix(".tdp"))
    assert report(profile, option, same) == report(data, option, saved)
    assert f"saved with {option} {saved}" in tdreport(profile, option, other, status=1).stderr
