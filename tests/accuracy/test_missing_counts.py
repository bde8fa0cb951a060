"""Counts that are missing must not become figures."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.perfdata import PID, RAW, TICK, Event, Group, Machine
from tests.harness import BUILD, Json, notices, perf_record, report, rows, tdreport
from tests.report.scripted import CYCLES, INSTRUCTIONS, PERIOD, SAPPHIRE_RAPIDS, Script

SLOTS, RETIRED, UNDELIVERED, UNACCEPTED, MEMORY = 0x1A4, 0x2C2, 0x19C, 0x2A4, 0x10A4
LEVEL_1 = {SLOTS: 6, RETIRED: 1.8, UNDELIVERED: 0.6, UNACCEPTED: 3.3}  # in a cycle
SELF_SAMPLING = Group([CYCLES, replace(INSTRUCTIONS, period=PERIOD)], read=False)


def sampled(folder: Path, rates: dict[int, float], tasks: int, cycles: int) -> Path:
    """Each task runs for so many periods of cycles, with counters of its own."""
    events = [Event(f"r{code:x}", RAW, code, period=5 * PERIOD) for code in rates]
    script = Script(folder, [Group([CYCLES, *events], read=False)], SAPPHIRE_RAPIDS)
    for task in range(tasks):
        for step in range(1, cycles + 1):
            for event, rate in enumerate([5, *rates.values()]):
                due = int(step * rate / 5) - int((step - 1) * rate / 5)
                script.spend("f", due, event=event, tid=PID + task)
    return script.done()


def test_short_tasks_widen_the_intervals(tmp_path: Path) -> None:
    parsed = report(sampled(tmp_path, LEVEL_1, tasks=300, cycles=10))
    row = rows(parsed)["f"]
    bad = row["nodes"]["bad_speculation"]
    assert bad["value"] > 15 and bad["low"] <= 5
    assert row["quality"] == "short-tasks" and "-a" in notices(parsed)["short-tasks"]


def test_long_tasks_do_not(tmp_path: Path) -> None:
    parsed = report(sampled(tmp_path, LEVEL_1, tasks=10, cycles=1000))
    assert rows(parsed)["f"]["quality"] == "ok" and "short-tasks" not in notices(parsed)


def test_short_tasks_leave_a_groups_last_windows_unseen(tmp_path: Path) -> None:
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS], inherit=True)])
    for task in range(1, 200):
        script.fork(tid=PID + task)
        script.spend("f", 3, tid=PID + task)
    parsed = report(script.done())
    assert rows(parsed)["f"]["quality"] == "short-tasks" and "short-tasks" in notices(parsed)


def test_real_tasks_that_end_before_their_first_sample(tmp_path: Path) -> None:
    tasks = f"for i in $(seq 30); do {BUILD}/fixtures/workloads/tight 0.02; done"
    events = "{task-clock/period=470000/,task-clock/period=40000000/}:u"
    parsed = report(perf_record(tmp_path / "perf.data", "-e", events, "sh", "-c", tasks))
    assert parsed["events"][1]["total"] < parsed["events"][0]["total"] / 2
    assert "short-tasks" in notices(parsed)


@pytest.mark.parametrize("dead", [[RETIRED, UNDELIVERED, UNACCEPTED], [UNDELIVERED]])
def test_filtered_events_of_level_1_give_no_verdict(tmp_path: Path, dead: list[int]) -> None:
    parsed = report(sampled(tmp_path, {**LEVEL_1, **dict.fromkeys(dead, 0)}, 1, 1000))
    assert all(f"r{code:x}" in notices(parsed)["not-counted"] for code in dead)
    for row in rows(parsed)["f"], parsed["cores"][0]["total"]:
        assert row["bound"] is None and "bad_speculation" not in row["nodes"]
    assert "stands out" not in tdreport(tmp_path / "perf.data").stdout


def test_a_filtered_event_of_level_2_does_not_make_code_core_bound(tmp_path: Path) -> None:
    parsed = report(sampled(tmp_path, {**LEVEL_1, MEMORY: 0}, 1, 3000))
    assert (rows(parsed)["f"]["quality"], rows(parsed)["f"]["bound"]) == ("ok", "backend_bound")
    assert "r10a4" in notices(parsed)["not-counted"]


def test_filtered_events_of_perf_stat_give_no_verdict(tmp_path: Path) -> None:
    counts = {"slots": 6000000, "topdown-retiring": 0, "topdown-bad-spec": 0}
    counts |= {"topdown-fe-bound": 0, "topdown-be-bound": 0, "cycles": 1000000}
    (tmp_path / "stat.csv").write_text("".join(f"{n},,{e},1,100.00,,\n" for e, n in counts.items()))
    parsed = report(tmp_path / "stat.csv", "--model", "sapphirerapids")
    assert parsed["cores"][0]["total"]["nodes"] == {} and "not-counted" in notices(parsed)


def test_a_group_that_ran_for_half_the_time_is_no_gain(tmp_path: Path) -> None:
    paths = []
    for name, part in ("whole", 1), ("half", 2), ("other", 1):
        (tmp_path / name).mkdir()
        script = Script(tmp_path / name, running_time=True)
        script.spend(
            "g" if name == "other" else "f", 2000 // part, enabled=part * TICK, running=TICK
        )
        paths.append(script.done().rename(tmp_path / f"{name}.data"))
    printed = " ".join(tdreport("compare", *paths[:2]).stdout.split())
    assert "cannot be told from whole in cycles (0%)" in printed
    half = report(paths[1])
    assert half["events"][0]["total"] == 1000 * PERIOD and "50%" in notices(half)["multiplexed"]
    shares = [rank["share"] for rank in report(*paths)["cores"][0]["ranks"]]
    assert shares == pytest.approx([100 / 3] * 3, abs=0.1)


def test_the_time_left_out_is_scaled_up_with_the_whole(tmp_path: Path) -> None:
    script = Script(tmp_path, running_time=True)
    for _ in range(100):
        script.spend("f", 4, enabled=2 * TICK, running=TICK)
        script.throttle()
    parsed = report(script.done())
    assert "50%" in notices(parsed)["multiplexed"]
    assert parsed["excluded_share"] == pytest.approx(25)


@pytest.mark.parametrize("n_groups, running", [(1, 1), (2, 1), (2, 1 / 2), (3, 2 / 3), (1, 1 / 2)])
def test_flops_and_time_are_the_runs_however_the_groups_shared_it(
    tmp_path: Path, n_groups: int, running: float
) -> None:
    """The run has 600 periods, with 4 FLOPs in each cycle."""
    groups = [Group([CYCLES, Event("rf03", RAW, 0xF03)]), *2 * [Group([CYCLES, INSTRUCTIONS])]]
    script = Script(tmp_path, groups[:n_groups], Machine("AuthenticAMD,26,2,1"), running_time=True)
    times = {"enabled": round(TICK / running), "running": TICK}
    for _ in range(round(600 * running)):
        for group in range(n_groups):
            script.spend("f", 1, [PERIOD, 4 * PERIOD], event=2 * group, **times)
    rank = first_of_two_ranks(script, [PERIOD, 4 * PERIOD])
    assert rank["weight"] == pytest.approx(600 * PERIOD, rel=0.01)
    flops = rows(report(script.path))["f"]["metrics"]["flops"]
    assert flops == pytest.approx(2400 * PERIOD, rel=0.01)


def first_of_two_ranks(script: Script, counts: list[int], *options: str) -> Json:
    """The second has one more window, of these counts."""
    first = script.done().rename(script.path.with_name("first.data"))
    script.spend("f", 1, counts)
    return dict(report(first, script.done(), *options)["cores"][0]["ranks"][0])


def test_ranks_get_no_flags_where_rows_get_none(tmp_path: Path) -> None:
    events = [Event(f"r{code:x}", RAW, code) for code in LEVEL_1]
    script = Script(tmp_path, [Group([CYCLES, *events])], SAPPHIRE_RAPIDS)
    counts = [PERIOD, 6000, 1800, 0, 3300]
    script.spend("f", 100, counts)
    backend = first_of_two_ranks(script, counts)["nodes"]["backend_bound"]
    assert backend["value"] == pytest.approx(55) and not backend["flagged"]


def test_raw_ranks_have_every_window(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.spend("f", 1, [PERIOD, 102 * PERIOD])
    script.spend("f", 99)
    rank = first_of_two_ranks(script, [PERIOD, 2 * PERIOD], "--raw")
    assert rank["metrics"]["ipc"] == pytest.approx(3)


def hybrid(folder: Path, big: str, little: str) -> Path:
    """Each is the time running and its percentage."""
    lines = [f"8000000000,,cpu_core/{event}/,{big},," for event in ("cycles", "instructions")]
    lines += [f"2000000000,,cpu_atom/{event}/,{little},," for event in ("cycles", "instructions")]
    (folder / "stat.csv").write_text("\n".join(lines) + "\n")
    return folder / "stat.csv"


def test_a_core_type_keeps_its_own_part_of_a_tasks_time(tmp_path: Path) -> None:
    parsed = report(hybrid(tmp_path, "996000000,99.60", "4000000,0.40"), "--model", "alderlake")
    assert [event["total"] for event in parsed["events"][::2]] == pytest.approx([7968e6, 8e6])
    assert "cpu_atom 0.4%" in notices(parsed)["core-types"]
    assert "multiplexed" not in notices(parsed) and "whole run:" not in json.dumps(parsed)


@pytest.mark.parametrize("percent", ["100.00", "50.00"])
def test_core_types_that_count_on_their_own_cpus_stay_as_they_are(
    tmp_path: Path, percent: str
) -> None:
    path = hybrid(tmp_path, f"16000000000,{percent}", f"8000000000,{percent}")
    parsed = report(path, "--model", "alderlake")
    assert [event["total"] for event in parsed["events"][::2]] == [8e9, 2e9]


def test_a_throttled_row_says_so(tmp_path: Path) -> None:
    script = Script(tmp_path, [SELF_SAMPLING])
    for _ in range(200):
        script.spend("f", 5, event=1)
        script.throttle(event=1)
        script.spend("f", 5, event=0)
        script.unthrottle(event=1)
    assert rows(report(script.done()))["f"]["quality"] == "throttled"
    table = tdreport(script.path).stdout
    assert "# throttled" in table and "too few" not in table


def test_brief_throttling_widens_the_intervals(tmp_path: Path) -> None:
    script = Script(tmp_path, [SELF_SAMPLING])
    for turn in range(20000):
        script.spend("f", 1, event=0)
        if turn % 100 < 96:
            script.spend("f", 1, event=1)
        elif turn % 100 == 96:
            script.throttle(event=1)
    assert re.search(r"IPC +0\.96 +±0\.0[3-5]", tdreport(script.done()).stdout)
