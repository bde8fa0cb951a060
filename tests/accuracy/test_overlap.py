"""Groups that each count cycles, on simulated counters, with no running times to say when they ran.

Every run lasts for 240 ms at 2 GHz, with 4 FLOPs in each cycle.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.perfdata import HARDWARE, RAW, Event, Group, Machine
from tests.harness import Json, notices, report, rows, tdreport
from tests.report.scripted import CYCLES, Script
from tests.store.test_compare import compare
from tests.store.test_likeness import save

ZEN_5 = Machine("AuthenticAMD,26,2,1")
MS, GHZ, LENGTH = 10**6, 2, 240
RUN = LENGTH * MS * GHZ  # cycles
SHORT, LONG = 400_000, 5_000_000  # periods

# The groups on the counters after each rotation.
AT_ONCE, IN_TURN = [(0, 1)], [(0,), (1,)]
Schedule = Sequence[Sequence[int]]


def moments(schedule: Schedule, group: int, period: int, turn: int = 4 * MS) -> list[int]:
    """The nanoseconds at which a group has counted another `period` cycles."""
    turns = [i for i in range(LENGTH * MS // turn) if group in schedule[i % len(schedule)]]
    counted = range(period // GHZ, len(turns) * turn, period // GHZ)
    return [turns[at // turn] * turn + at % turn for at in counted]


def recorded(
    folder: Path, schedule: Schedule, periods: Sequence[int], read: bool, spare: Sequence[int] = ()
) -> Path:
    """Each group takes three of the six counters, and its number in `spare` more."""
    folder.mkdir(exist_ok=True)
    periods = [period + 2002 * i for i, period in enumerate(periods)]
    spare = spare or [0] * len(periods)
    idle = [Event(f"r{code:x}", RAW, code) for code in range(0x301, 0x304)]
    groups = [
        Group(
            [replace(CYCLES, period=p), Event("rf03", RAW, 0xF03, 4 * p * (not read)), *idle[:n]],
            read,
        )
        for p, n in zip(periods, spare)
    ]
    script = Script(folder, groups, ZEN_5)
    start = script.now
    for time, group in sorted(
        (time, group) for group, p in enumerate(periods) for time in moments(schedule, group, p)
    ):
        counts = [periods[group], 4 * periods[group], *[0] * spare[group]]
        first = sum(len(before.events) for before in groups[:group])
        for member in range(1 if read else 2):
            script.spend("f", 1, counts, event=first + member, time=start + time)
    return script.done()


def flops(parsed: Json) -> float | None:
    value: float | None = rows(parsed)["f"]["metrics"].get("flops")
    return value


@pytest.mark.parametrize("read", [True, False])
@pytest.mark.parametrize(
    "schedule, periods",
    [
        (AT_ONCE, [SHORT, SHORT]),
        (AT_ONCE, [SHORT, LONG]),
        (IN_TURN, [SHORT, SHORT]),
        (IN_TURN, [SHORT, LONG]),
        (IN_TURN, [LONG // 2, LONG // 2]),
        ([(0, 1), (1, 2), (2, 0)], [SHORT] * 3),
        ([(0,), (1, 2), (2,)], [SHORT] * 3),
    ],
)
def test_the_samples_times_tell(
    tmp_path: Path, schedule: Schedule, periods: list[int], read: bool
) -> None:
    parsed = report(recorded(tmp_path, schedule, periods, read))
    assert flops(parsed) == pytest.approx(4 * RUN, rel=0.03)


def test_each_recording_of_a_merge_has_its_own_overlap(tmp_path: Path) -> None:
    files = [
        recorded(tmp_path / name, schedule, [SHORT, SHORT], True)
        for name, schedule in (("once", AT_ONCE), ("turn", IN_TURN))
    ]
    saved = save(tmp_path / "both.tdp", *files)
    for parsed in report(*files), report(saved), report(saved, "--symbols", "f"):
        assert flops(parsed) == pytest.approx(8 * RUN, rel=0.01)
        weights = [rank["weight"] for rank in parsed["cores"][0]["ranks"]]
        assert weights == pytest.approx([RUN, RUN], rel=0.01)


@pytest.mark.parametrize("paused", [0, 3 * MS])
def test_a_throttled_run_has_ratios_and_no_total(tmp_path: Path, paused: int) -> None:
    script = Script(tmp_path, [Group([CYCLES, Event("rf03", RAW, 0xF03)])], ZEN_5)
    for _ in range(200):
        script.spend("f", 6, [CYCLES.period, 4 * CYCLES.period])
        if paused:
            script.throttle()
            script.unthrottle(time=script.now + paused)
    parsed = report(script.done())
    assert rows(parsed)["f"]["metrics"]["flops_per_cycle"] == pytest.approx(4)
    assert flops(parsed) == (None if paused else pytest.approx(4 * 1200 * CYCLES.period))


def test_long_windows_that_interleave_give_no_amounts(tmp_path: Path) -> None:
    unknown = recorded(tmp_path / "long", AT_ONCE, [LONG, LONG], True)
    known = recorded(tmp_path / "short", AT_ONCE, [SHORT, SHORT], True)
    for parsed in report(unknown), report(save(tmp_path / "both.tdp", unknown, known)):
        assert flops(parsed) is None and "groups-overlap" in notices(parsed)
    assert all(rank["weight"] is None for rank in parsed["cores"][0]["ranks"])
    compared = compare(known, unknown)
    assert compared["time_changes"] == [] and "took turns" in notices(compared)["unlike-runs"]
    table = tdreport("compare", known, unknown).stdout
    assert re.search(r"(?m)^Cycles +480M$", table)
    assert "950M" not in tdreport(known, unknown).stdout


@pytest.mark.parametrize("periods", [[SHORT, LONG], [LONG // 2, 2 * LONG]])
def test_a_rare_rival_is_not_taken_to_be_absent(tmp_path: Path, periods: list[int]) -> None:
    parsed = report(recorded(tmp_path, [(0, 1), (0, 1), (1,)], periods, True))
    assert flops(parsed) is None


@pytest.mark.parametrize(
    "schedule, spare",
    [
        (IN_TURN, [1, 1]),
        ([(0,), (1, 2), (2,)], [3, 0, 0]),
        ([(0,), (1,), (2,)], [3, 0, 0]),  # a watchdog has one counter
    ],
)
def test_the_number_of_counters_tells(tmp_path: Path, schedule: Schedule, spare: list[int]) -> None:
    path = recorded(tmp_path, schedule, [LONG + LONG // 2] * len(spare), True, spare)
    assert flops(report(path)) == pytest.approx(4 * RUN, rel=0.05)
    assert flops(report(path, "--time", "0%-10%")) == pytest.approx(0.4 * RUN, rel=0.2)


@pytest.mark.parametrize("running_time", [False, True])
def test_each_kind_of_core_has_its_own_overlap(tmp_path: Path, running_time: bool) -> None:
    """The task spends half of its time on each, and only the big core has two groups."""
    pmus = {"cpu_core": RAW, "cpu_atom": 10}
    machine = Machine("GenuineIntel,6,151,2", pmus=pmus, hybrid={"cpu_core": "0", "cpu_atom": "1"})
    groups = [
        Group(
            [
                Event(f"{pmu}/cycles/", HARDWARE, pmus[pmu] << 32, SHORT),
                Event(f"{pmu}/instructions/", HARDWARE, pmus[pmu] << 32 | 1),
            ]
        )
        for pmu in ("cpu_core", "cpu_core", "cpu_atom")
    ]
    files = []
    for name in "a", "b":
        (tmp_path / name).mkdir()
        script, window = (
            Script(tmp_path / name, groups, machine, running_time=running_time),
            200_000,
        )
        script.now += len(files)
        for group, gap in [(0, window // 2), (1, window // 2)] * 300 + [(2, window)] * 300:
            where = {"event": 2 * group, "cpu": group // 2, "time": script.now + gap}
            script.spend("f", 1, [SHORT, SHORT], enabled=2 * window, running=window, **where)
        files.append(script.done())
    weights = [core["ranks"][0]["weight"] for core in report(*files)["cores"]]
    assert weights == pytest.approx([300 * SHORT] * 2, rel=0.01)
