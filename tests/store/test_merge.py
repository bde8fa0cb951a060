"""Several inputs make one report."""

import dataclasses
import itertools
from pathlib import Path
from typing import Any

import pytest

from fixtures.memory import intel_loads
from fixtures.perfdata import HARDWARE, SOFTWARE, Event, Group
from fixtures.simulator import example, simulate
from tests.harness import Json, report, rows, shared, tdreport
from tests.store.recordings import CYCLES, INSTRUCTIONS, PERIOD, record, save, solver


def test_any_order_and_grouping_gives_one_result(tmp_path: Path) -> None:
    ranks = []
    for rank in range(3):
        (tmp_path / f"node{rank}").mkdir()
        ranks.append(tmp_path / f"node{rank}" / f"rank-{rank}.data")
        simulate(ranks[-1], example(2, 1 + rank), windows=600 * (1 + rank), seed=rank)
    expected, profile = report(*ranks), save(*ranks, output=tmp_path / "all.tdp").read_bytes()
    for a, b, c in itertools.permutations(ranks):
        inputs = [a, save(save(b, output=tmp_path / "one.tdp"), c, output=tmp_path / "pair.tdp")]
        assert report(*inputs) == expected
        assert save(*inputs, output=tmp_path / "all.tdp").read_bytes() == profile

    singles = [report(rank) for rank in ranks]
    assert expected["samples"] == sum(single["samples"] for single in singles)
    for name, row in rows(expected).items():
        parts = [rows(single)[name]["counts"] for single in singles if name in rows(single)]
        assert row["counts"] == {event: sum(p[event] for p in parts) for event in row["counts"]}


def test_periods_spellings_and_steppings_may_differ(tmp_path: Path) -> None:
    slower = dataclasses.replace(CYCLES, name="cpu-cycles", period=3 * PERIOD)
    a = record(tmp_path / "a.data", ipc=1)
    b = record(
        tmp_path / "b.data", None, [Group([slower, INSTRUCTIONS])], cpuid="GenuineIntel,6,143,6"
    )
    merged = report(a, b)
    assert len(merged["events"]) == 2
    assert merged["cores"][0]["total"]["metrics"]["ipc"] == pytest.approx(1.75, abs=0.01)


def test_runs_with_other_groups_are_each_normalised_by_their_own_cycles(tmp_path: Path) -> None:
    misses = Group([CYCLES, Event("branch-misses", HARDWARE, 5)])
    a = record(tmp_path / "a.data", ipc=2)
    b = record(tmp_path / "b.data", {"app": {"solve": 900, "parse": 300}}, [misses], ipc=0.01)
    merged = report(a, b)
    assert merged == report(b, a)
    assert len(merged["events"]) == 4
    metrics = rows(merged)["solve"]["metrics"]
    assert metrics["ipc"] == pytest.approx(2, rel=0.01)
    assert metrics["branch_mpki"] == pytest.approx(5, rel=0.01)


def test_ungrouped_events_keep_the_cycles_of_their_own_run(tmp_path: Path) -> None:
    def alone(*events: Event) -> list[Group]:
        return [Group([event], read=False) for event in events]

    instructions = dataclasses.replace(INSTRUCTIONS, period=2 * PERIOD)
    misses = Event("branch-misses", HARDWARE, 5, period=PERIOD // 100)
    a = record(tmp_path / "a.data", None, alone(CYCLES, instructions))
    b = record(tmp_path / "b.data", {"app": {"solve": 900, "parse": 300}}, alone(CYCLES, misses))
    metrics = rows(report(a, b))["solve"]["metrics"]
    assert metrics["ipc"] == pytest.approx(2, rel=0.01)
    assert metrics["branch_mpki"] == pytest.approx(5, rel=0.01)


def test_an_event_that_samples_memory_in_one_recording_alone_stays_apart(tmp_path: Path) -> None:
    """As with and without `perf record -d`. Its samples have other sums, and do not skid."""
    loads = intel_loads(0)
    a, b = (
        record(tmp_path / f"{name}.data", None, [Group([event], read=False)])
        for name, event in (("a", loads), ("b", dataclasses.replace(loads, fields=0)))
    )
    merged = report(a, b)
    assert merged == report(b, a) and len(merged["events"]) == 2
    assert [event["total"] for event in merged["events"]] == [400 * loads.period] * 2


def test_one_binary_in_several_folders_is_one_row(tmp_path: Path) -> None:
    inputs = [record(tmp_path / f"{name}.data") for name in "ab"]
    found = report(*inputs)["cores"][0]["rows"]
    assert [(row["name"], row["samples"]) for row in found] == [("solve", 600), ("parse", 200)]


def test_two_binaries_of_one_name_stay_apart(tmp_path: Path) -> None:
    work = {"old/libz.so": {"crc": 300}, "new/libz.so": {"crc": 100}}
    first = save(record(tmp_path / "a.data", work), output=tmp_path / "a.tdp")
    second = record(tmp_path / "a.data", work)
    assert [row["samples"] for row in report(first, second)["cores"][0]["rows"]] == [600, 200]


def test_a_rank_that_never_ran_takes_nothing_away(tmp_path: Path) -> None:
    busy, idle = record(tmp_path / "a.data"), record(tmp_path / "b.data", {"app": {}})
    results = [
        save(*order, output=tmp_path / "all.tdp").read_bytes()
        for order in [(busy, idle, idle), (idle, idle, busy)]
    ]
    assert results[0] == results[1]
    assert report(tmp_path / "all.tdp", "--chart", "timeline")["cores"][0]["timeline"]
    assert (
        tdreport(tmp_path / "all.tdp", "--format", "folded").stdout
        == tdreport(busy, "--format", "folded").stdout
    )


_CLOCK = Event("cpu-clock", SOFTWARE, 0, period=PERIOD)
_USER = [dataclasses.replace(event, exclude_kernel=True) for event in (CYCLES, INSTRUCTIONS)]


@pytest.mark.parametrize(
    "first, second, reason",
    [
        ({}, {"cpuid": "AuthenticAMD,25,17,1"}, "different CPU models"),
        ({}, {"cpuid": "GenuineIntel,6,106,6"}, "different CPU models"),
        ({}, {"cpuid": None}, "different CPU models"),
        ({"cpuid": "0x00000000410fd0c0"}, {"cpuid": "0x00000000410fd490"}, "different CPU models"),
        ({"cpuid": "0x00000000410fd490"}, {"cpuid": "0x00000000410fd493"}, "formulas"),
        ({}, {"version": "6.1"}, "simulated"),
        ({}, {"threads_per_core": 2}, "SMT"),
        ({}, {"groups": [Group([_CLOCK])]}, "measure time with different events"),
        ({}, {"groups": [Group(_USER)]}, "kernel or user"),
        ({}, {"groups": [Group([CYCLES])], "work": {"other": {"f": 9}}}, "different programs"),
    ],
)
def test_refusals(
    tmp_path: Path, first: dict[str, Any], second: dict[str, Any], reason: str
) -> None:
    inputs = [record(tmp_path / "a.data", **first), record(tmp_path / "b.data", **second)]
    for order in itertools.permutations(inputs):
        (line,) = tdreport(*order, "-o", tmp_path / "out.json", status=1).stderr.splitlines()
        assert reason in line and order[1].name in line
    assert not (tmp_path / "out.json").exists()


def test_counting_merges_with_counting_alone(tmp_path: Path) -> None:
    counted, sampled = shared("emulated/n1-stat.data"), shared("emulated/n1-leader.data")
    assert "perf stat" in tdreport(counted, sampled, status=1).stderr
    (tmp_path / "a.csv").write_text("1000,,cycles,1000,100.00,,\n")
    (tmp_path / "b.csv").write_text("1200,,cycles,1000,100.00,,\n")
    assert report(tmp_path / "a.csv", tmp_path / "b.csv")["events"][0]["total"] == 2200


def test_counts_share_a_timeline_only_at_one_interval(tmp_path: Path) -> None:
    def counted(interval: float) -> Path:
        lines = [f"{i * interval:.9f},1000,,cycles,1000,100.00,,\n" for i in range(1, 5)]
        (tmp_path / f"{interval}.csv").write_text("".join(lines))
        return tmp_path / f"{interval}.csv"

    assert report(counted(0.1001), counted(0.1009), "--model", "zen4")["cores"][0]["timeline"]
    assert "timeline" not in report(counted(0.1), counted(0.5), "--model", "zen4")["cores"][0]


def outliers(parsed: Json) -> dict[str, str]:
    ranks = parsed["cores"][0]["ranks"]
    return {rank["name"]: rank["outlier"] for rank in ranks if rank["outlier"]}


def test_outliers_are_named_and_alike_ranks_are_not(tmp_path: Path) -> None:
    def rank(number: int, dram: float = 40, windows: int = 1500) -> Path:
        path = tmp_path / f"rank-{number}.data"
        simulate(path, solver(dram, run=2), windows=windows + 10 * number, seed=number)
        return path

    alike = [rank(number) for number in range(10)]
    assert outliers(report(*alike)) == {}
    assert outliers(report(*alike[:3])) == {}
    found = outliers(
        report(*alike, rank(10, dram=160), rank(11, windows=3000), rank(12, windows=1))
    )
    assert list(found) == ["rank-10.data", "rank-11.data", "rank-12.data"]
    assert "bound" in found["rank-10.data"] and "times the median" not in found["rank-10.data"]
    assert found["rank-11.data"].startswith("2.0")


def test_ranks_that_all_wrote_perf_data_go_by_their_profiles(tmp_path: Path) -> None:
    profiles = []
    for rank, samples in enumerate([400, 400, 1200, 400]):
        data = record(tmp_path / "perf.data", {"app": {"solve": samples}})
        profiles.append(save(data, output=tmp_path / f"rank-{rank}.tdp"))
    assert list(outliers(report(*profiles))) == ["rank-2.tdp"]
