"""Running totals become windows, and those that would corrupt a ratio stay out of it."""

import itertools
import struct
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.perfdata import HARDWARE, PID, RAW, SOFTWARE, TICK, Event, Group, Machine
from tests.harness import Json, notices, report, rows, shared, tdreport
from tests.report.scripted import CYCLES, INSTRUCTIONS, PERIOD, Script

SPOILT = [50 * PERIOD, 5000 * PERIOD]
SWITCHES = Event("context-switches", SOFTWARE, 3, period=1)


def ipc(parsed: Json, name: str = "f") -> float:
    return float(rows(parsed)[name]["metrics"]["ipc"])


def totals(parsed: Json) -> list[int]:
    return [event["total"] for event in parsed["events"]]


def test_each_cpu_has_its_own_totals(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for _ in range(50):
        script.spend("f", 3, cpu=0)
        script.spend("g", 1, [PERIOD, 500], cpu=1)
    parsed = report(script.done())
    assert rows(parsed)["f"]["counts"] == {"cycles": 150_000, "instructions": 300_000}
    assert rows(parsed)["g"]["counts"] == {"cycles": 50_000, "instructions": 25_000}


def test_inherited_totals_are_per_thread_and_restart_with_a_reused_number(tmp_path: Path) -> None:
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS], inherit=True)])
    script.fork(tid=PID + 1)
    for _ in range(40):
        script.spend("f", 2)
        script.spend("g", 1, tid=PID + 1)
    script.exit(tid=PID + 1)
    script.fork(tid=PID + 1)
    script.spend("h", 1, [-39 * PERIOD, -78 * PERIOD], tid=PID + 1)  # back to one window's worth
    parsed = report(script.done())
    cycles = {name: row["counts"]["cycles"] for name, row in rows(parsed).items()}
    assert cycles == {"f": 80 * PERIOD, "g": 40 * PERIOD, "h": PERIOD}
    assert "counter-reset" not in notices(parsed)


@pytest.mark.parametrize("cause", ["start", "throttled", "throttled-only", "lost-samples"])
def test_spoilt_windows_count_but_stay_out_of_ratios(tmp_path: Path, cause: str) -> None:
    script = Script(tmp_path)
    if cause != "start":
        script.spend("f", 100)
    if cause.startswith("throttled"):
        script.throttle()
    if cause == "throttled":
        script.unthrottle(time=script.now + TICK)
    if cause == "lost-samples":
        script.lost(49)
    script.spend("f", 1, SPOILT)
    script.spend("f", 200 if cause == "start" else 100)
    parsed = report(script.done())
    assert totals(parsed) == [250 * PERIOD, 5400 * PERIOD]
    assert ipc(parsed) == pytest.approx(2)
    assert parsed["cores"][0]["total"]["metrics"]["ipc"] == pytest.approx(2)
    assert ipc(report(script.path, "--raw")) == pytest.approx(5400 / 250)
    if cause != "start":
        assert "20.0%" in notices(parsed)[cause.removesuffix("-only")]


def test_loss_spoils_the_long_window_whichever_event_it_names(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.spend("g", 100, cpu=1)
    script.spend("f", 100)
    script.lost(49, cpu=1)
    script.spend("f", 1, SPOILT)
    script.lost_samples(49)
    parsed = report(script.done())
    assert ipc(parsed) == pytest.approx(2)
    assert "dropped 49 " in notices(parsed)["lost-samples"]


def test_a_loss_that_names_no_counter_spoils_the_next_window(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.spend("f", 100)
    script.lost(3, event=9)
    script.spend("f", 1, [PERIOD, 5000 * PERIOD])
    assert ipc(report(script.done())) == pytest.approx(2)


def test_a_count_of_lost_samples_spoils_the_long_window(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.spend("f", 100)
    script.lost_samples(49)
    script.spend("f", 1, SPOILT)
    assert ipc(report(script.done())) == pytest.approx(2)


@pytest.mark.parametrize("step", [1000, TICK])
@pytest.mark.parametrize("order", ["sample first", "throttle first"])
@pytest.mark.parametrize("unthrottled", [False, True])
def test_only_the_window_across_a_throttle_is_left_out(
    tmp_path: Path, step: int, order: str, unthrottled: bool
) -> None:
    script = Script(tmp_path)
    for _ in range(20):
        for _ in range(9):
            script.spend("f", 1, time=script.now + step)
        if order == "throttle first":
            script.throttle(time=script.now + step)
            script.spend("f", 1, time=script.now + 100)
        else:
            script.spend("f", 1, time=script.now + step)
            script.throttle(time=script.now + 100)
        if unthrottled:
            script.unthrottle(time=script.now + step)
        script.spend("f", 1, [10 * PERIOD, 900 * PERIOD], time=script.now + step)
    parsed = report(script.done())
    assert ipc(parsed) == pytest.approx(2)
    assert "50.0%" in notices(parsed)["throttled"]


def test_the_notice_says_when_no_window_is_sound(tmp_path: Path) -> None:
    script = Script(tmp_path)
    for _ in range(100):
        script.spend("f", 1)
        script.throttle()
    parsed = report(script.done())
    assert rows(parsed)["f"]["quality"] != "ok"
    assert "far off" in notices(parsed)["throttled"]


def test_a_new_thread_keeps_its_mappings_whichever_parent_it_names(tmp_path: Path) -> None:
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS], inherit=True)])
    script.fork(parent=1, tid=PID + 1)
    script.spend("f", 10, tid=PID + 1)
    assert set(rows(report(script.done()))) == {"f"}


def test_a_sample_that_omits_most_of_a_large_group_is_refused(tmp_path: Path) -> None:
    script = Script(tmp_path, [Group([CYCLES, *[INSTRUCTIONS] * 100])], callchains=False)
    # The id, address, task, time, CPU and period, then one value with its id.
    script.raw(9, struct.pack("<9Q", script.id(0), 0, 0, script.now, 0, 1, 1, 5, script.id(0)))
    assert "group of 101" in tdreport(script.done(), status=1).stderr


def test_counters_that_follow_cpus_have_one_total_even_if_marked_inherited(tmp_path: Path) -> None:
    script = Script(tmp_path, command_line=["perf", "record", "-a"])
    for _ in range(10):
        script.spend("f", 10)
        script.spend("g", 10, pid=PID + 1)
    script.groups = script._group_of = [Group([CYCLES, INSTRUCTIONS], inherit=True)] * 2
    assert totals(report(script.done())) == [200 * PERIOD, 400 * PERIOD]


def test_a_thread_that_was_not_seen_to_start_has_a_first_window_of_unknown_length(
    tmp_path: Path,
) -> None:
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS], inherit=True)])
    script.spend("f", 100)
    script.spend("f", 1, SPOILT, tid=PID + 1)
    assert report(script.done())["excluded_share"] == pytest.approx(100 * 51 / 150)


def test_a_counter_that_goes_backwards_is_rebased(tmp_path: Path) -> None:
    script = Script(tmp_path)
    script.spend("f", 100)
    script.spend("f", 1, [PERIOD, -150 * PERIOD])
    script.spend("f", 100)
    parsed = report(script.done())
    assert totals(parsed) == [201 * PERIOD, 400 * PERIOD]
    assert ipc(parsed) == pytest.approx(2)
    assert "counter-reset" in notices(parsed)


@pytest.mark.parametrize(
    "evidence,command",
    [
        ("other task", ""),
        ("switch record", ""),
        ("switch count", "perf record -a"),
        ("switch sample", "perf record -a"),
    ],
)
def test_windows_across_tasks_stay_out_of_ratios(
    tmp_path: Path, evidence: str, command: str
) -> None:
    events = [CYCLES, INSTRUCTIONS, SWITCHES]
    script = Script(tmp_path, [Group(events)], command_line=command.split())
    for _ in range(20):
        script.spend("f", 9, [PERIOD, 2 * PERIOD, 0])
        if evidence == "other task":
            script.spend("f", 1, [PERIOD, 0, 0], pid=0)
        elif evidence == "switch record":
            script.switch(True, other=0)
            script.switch(False, other=0)
        counts = [PERIOD, 0, evidence in ("switch count", "switch sample")]
        script.spend("f", 1, counts, event=2 if evidence == "switch sample" else 0)
    parsed = report(script.done())
    assert ipc(parsed) == pytest.approx(2)
    assert "task-switches" in notices(parsed)
    assert ("[before a task switch]" in rows(parsed)) == (evidence == "switch sample")


@pytest.mark.parametrize("command,rate", [("perf record", 0.1), ("perf record -a", None)])
def test_switches_have_no_rate_where_ratios_leave_them_out(
    tmp_path: Path, command: str, rate: float | None
) -> None:
    events = [Event("cpu-clock", SOFTWARE, 0, period=10**6), replace(SWITCHES, period=0)]
    script = Script(tmp_path, [Group(events)], command_line=command.split())
    script.spend("f", 1, [10**6, 0])
    for _ in range(20):
        script.spend("f", 9, [10**6, 0])
        script.spend("f", 1, [10**6, 1])
    parsed = report(script.done())
    assert rows(parsed)["f"]["metrics"].get("context_switches_per_ms") == pytest.approx(rate)
    assert totals(parsed)[1] == 20


@pytest.mark.parametrize(
    "group,command,missing",
    [
        (Group([CYCLES, INSTRUCTIONS]), [], True),
        (Group([CYCLES, INSTRUCTIONS], inherit=True), [], False),
        (Group([CYCLES, INSTRUCTIONS]), ["perf", "record", "-a"], False),
        (Group([CYCLES], read=False), [], False),
    ],
)
def test_threads_missing(tmp_path: Path, group: Group, command: list[str], missing: bool) -> None:
    script = Script(tmp_path, [group], command_line=command)
    script.fork(tid=PID + 1)
    script.spend("f", 50)
    assert ("threads-missing" in notices(report(script.done()))) == missing


def test_threads_are_missing_from_a_group_though_another_event_follows_them(tmp_path: Path) -> None:
    clock = Group([Event("cpu-clock", SOFTWARE, 0, period=TICK)], read=False)
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS]), clock])
    script.fork(tid=PID + 1)
    script.spend("f", 50)
    script.spend("f", 50, event=2, tid=PID + 1)
    assert "threads-missing" in notices(report(script.done()))


@pytest.mark.parametrize("groups,cpus,multiplexed", [(2, 1, True), (2, 2, False), (1, 1, True)])
def test_running_less_than_enabled_is_not_by_itself_multiplexing(
    tmp_path: Path, groups: int, cpus: int, multiplexed: bool
) -> None:
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS])] * groups, running_time=True)
    for _ in range(200):
        for cpu, group in itertools.product(range(cpus), range(groups)):
            script.spend("f", 1, event=2 * group, cpu=cpu, enabled=2 * TICK, running=TICK)
    script.spend("f", 1, tid=-1)  # as it exits
    assert ("multiplexed" in notices(report(script.done()))) == multiplexed


@pytest.mark.parametrize("unthrottled", [False, True])
def test_one_throttled_event_among_many_leaves_no_sound_row(
    tmp_path: Path, unthrottled: bool
) -> None:
    own = Event("instructions", HARDWARE, 1, period=PERIOD)
    others = [Event(f"r{config}", RAW, config, period=PERIOD) for config in range(1, 7)]
    script = Script(tmp_path, [Group([CYCLES, own, *others], read=False)])
    for turn in range(2000):
        for event in range(8):
            if event != 1 or turn % 10 < 8:
                script.spend("f", 1, event=event, time=script.now + TICK // 8)
        if turn % 10 == 7:
            script.throttle(event=1)
        if turn % 10 == 9 and unthrottled:
            script.unthrottle(event=1)
    parsed = report(script.done())
    assert rows(parsed)["f"]["quality"] != "ok"
    assert "uncounted" in notices(parsed)["throttled"]


def test_thousands_of_events_with_one_long_name_each_get_their_own(tmp_path: Path) -> None:
    name = "e" * 2000
    groups = [Group([Event(name, RAW, 1, period=PERIOD)], read=False)] * 4000
    script = Script(tmp_path, [*groups, Group([Event(f"{name}#2", RAW, 2, 1)], read=False)])
    script.spend("f", 1)
    suffixes = [event["name"].removeprefix(name) for event in report(script.done())["events"]]
    assert suffixes == ["", *(f"#{repeat}" for repeat in range(2, 4001)), "#2#2"]


def test_a_core_type_that_the_program_never_ran_on_is_no_fault(tmp_path: Path) -> None:
    pmus = {"cpu_core": RAW, "cpu_atom": 10}
    groups = [Group([Event(f"{name}/r3c/", kind, 0x3C, PERIOD)]) for name, kind in pmus.items()]
    script = Script(tmp_path, groups, Machine("GenuineIntel,6,151,2", pmus=pmus))
    script.spend("f", 100, [PERIOD])
    assert "not-counted" not in notices(report(script.done()))


def test_a_group_that_never_ran_is_named_and_gives_no_figures(tmp_path: Path) -> None:
    stalls = Group([Event("cycles", RAW, 0x11, period=PERIOD), Event("stall_backend", RAW, 0x24)])
    machine = Machine(cpuid="0x00000000410fd0c0", arch="aarch64")
    script = Script(tmp_path, [Group([CYCLES, INSTRUCTIONS]), stalls], machine)
    script.spend("f", 100)
    parsed = report(script.done())
    assert [event["name"] for event in parsed["events"]][::2] == ["cycles", "cycles#2"]
    assert rows(parsed)["f"]["nodes"] == {}
    assert "stall_backend" in notices(parsed)["not-counted"]


@pytest.mark.parametrize(
    "name,expected",
    [
        ("leader", set()),
        ("raw-names", set()),
        ("leader-threads-lost", {"threads-missing"}),
        ("leader-throttled", {"throttled"}),
        ("multiplexed", {"multiplexed"}),
    ],
)
def test_arm_driver_recordings(tmp_path: Path, name: str, expected: set[str]) -> None:
    (tmp_path / "usr/bin").mkdir(parents=True)
    (tmp_path / "usr/bin/shares").write_bytes(shared("emulated/shares").read_bytes())
    parsed = report(shared(f"emulated/n1-{name}.data"), "--symfs", tmp_path)
    assert set(notices(parsed)) == {"not-counted", *expected}, "QEMU counts no stalls"
    assert parsed["cores"][0]["total"]["nodes"] == {}
    assert parsed["cores"][0]["model"] == "neoverse-n1"
    for function, share in ("sixty", 60), ("thirty", 30), ("ten", 10):
        assert rows(parsed)[function]["share"] == pytest.approx(share, abs=1)
        assert ipc(parsed, function) == pytest.approx(0.5, abs=0.005)


def test_a_real_zen_2_group() -> None:
    parsed = report(shared("corpus/group-read-zen2-cycles-instr-dwarf.data"))
    assert parsed["cores"][0]["total"]["metrics"]["ipc"] == pytest.approx(0.883, abs=0.001)
    assert parsed["cores"][0]["total"]["nodes"] == {}


def test_each_of_perf_stats_intervals_is_one_slice(tmp_path: Path) -> None:
    lines = [
        f"{time},{count},,{event},1000,100.00,,"
        for time, instructions in ((0.5001, 1000), (1.0002, 3000), (1.2, 500))
        for event, count in (("cycles", 1000), ("instructions", instructions))
    ]
    (tmp_path / "stat.csv").write_text("\n".join(lines) + "\n")
    timeline = report(tmp_path / "stat.csv", "--model", "zen4")["cores"][0]["timeline"]
    assert timeline["slice_seconds"] == pytest.approx(0.5)
    slices = timeline["lanes"][0]["slices"]
    assert [piece["metrics"]["ipc"] for piece in slices] == [1, 3, 0.5]
