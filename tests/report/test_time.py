"""Where a recording begins and ends, what it is of, and time in which nothing ran."""

import subprocess
from pathlib import Path

import pytest

from fixtures.perfdata import KERNEL_START, SOFTWARE, Event, Group, Machine
from tests.harness import BUILD, notices, perf_records, report, rows, tdreport
from tests.report.scripted import CYCLES, Script

SECOND = 10**9
CLOCK = Group([Event("cpu-clock", SOFTWARE, 0, period=1000)], read=False)


def test_waits_reach_the_ends_of_the_recording(tmp_path: Path) -> None:
    script = Script(tmp_path, [CLOCK])
    script.spend("main", 1, time=SECOND)
    script.switch(True, time=2 * SECOND)
    script.switch(False, tid=7, time=3 * SECOND)
    script.spend("f", 1, tid=7)
    script.switch(True, tid=7, preempted=True, time=4 * SECOND)
    script.fork(tid=8, time=4 * SECOND)
    script.switch(False, tid=8, time=5 * SECOND)
    script.spend("g", 1, tid=8)
    script.switch(True, tid=8, time=6 * SECOND)
    script.switch(False, tid=8, time=7 * SECOND)
    script.exit(tid=8, time=8 * SECOND)
    script.switch(True, tid=8, time=8 * SECOND)
    script.switch(False, time=10 * SECOND)
    script.spend("main", 1, time=11 * SECOND)
    waits = report(script.done())["waits"]
    times = {w["tid"]: (w["running"], w["blocked"], w["preempted"]) for w in waits}
    assert times == {1000: (2, 8, 0), 7: (1, 2, 7), 8: (2, 1, 0)}
    waits = report(script.path, "--time", "2.5,3.5 3,5")["waits"]
    assert [(w["running"], w["blocked"], w["preempted"]) for w in waits] == [(1, 0.5, 1)]


def test_off_cpu_sums_have_no_time(tmp_path: Path) -> None:
    off_cpu = Event("offcpu-time", SOFTWARE, 10, period=1)
    script = Script(tmp_path, [Group([CYCLES], read=False), Group([off_cpu], read=False)])
    script.spend("main;f", 4001)
    script.round()
    script.spend("main;g", 1, event=1, period=600, time=0xFFFFFFFF00000001)
    parsed = report(script.done())
    assert parsed["seconds"] == 1 and rows(parsed)["g"]["counts"]["offcpu-time"] == 600
    late = rows(report(script.path, "--time", "50%-100%"))
    assert list(late) == ["f"] and late["f"]["samples"] in (2000, 2001)


@pytest.mark.parametrize(
    "command, title",
    [
        ("-p 1000 -- sleep 1", "app"),
        ("-t 1000 ./timer", "app"),
        ("-u me sleep 1", "app"),
        ("-a -- /bin/sleep 1", None),
        ("-a -- sh -c sleep", None),
        ("-- sleep 1", "sleep"),
    ],
)
def test_a_command_that_sets_the_duration_is_no_title(
    tmp_path: Path, command: str, title: str | None
) -> None:
    script = Script(tmp_path, [CLOCK], command_line=["perf", "record", *command.split()])
    script.comm("perf-exec", pid=5)
    script.spend("main", 50)
    assert report(script.done())["program"] == title


def test_idle_time_is_no_part_of_the_whole(tmp_path: Path) -> None:
    script = Script(tmp_path, [CLOCK], Machine(), command_line=["perf", "record", "-a", "./app"])
    script.comm("perf-exec")
    script.comm("app", exec=True)
    script.mmap(script.binary.path, script.binary.start, script.binary.length)
    script.spend("main;f", 100)
    for _ in range(300):
        script.sample(KERNEL_START + 8, pid=0, cpu=1)
    parsed = report(script.done())
    found = rows(parsed)
    assert parsed["program"] == "app" and "75.0%" in notices(parsed)["idle"]
    assert (found["f"]["share"], parsed["cores"][0]["total"]["samples"]) == (100, 100)
    counted = sum(row["counts"]["cpu-clock"] for row in found.values())
    assert counted == parsed["events"][0]["total"] == 400_000

    saved = tmp_path / "saved.tdp"
    tdreport(script.path, "-o", saved)
    assert report(saved) == parsed
    for source in script.path, saved:
        assert report(source, "--comms", "app")["events"][0]["total"] == 100_000
    assert report(script.path, "--pid", "0")["events"][0]["total"] == 300_000


@pytest.mark.parametrize("ending, truncated", [("true", False), ("kill -9 $PPID", True)])
def test_a_stream_tells_whether_perf_was_killed(
    tmp_path: Path, ending: str, truncated: bool
) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    script = f"'{BUILD}/fixtures/workloads/tight' 0.1 >/dev/null; sleep 0.1; {ending}"
    perf = "perf record -q --no-bpf-event --no-buffering -e cpu-clock:u -F 500".split()
    with open(tmp_path / "stream", "wb") as stream:
        subprocess.run([*perf, "-o", "-", "sh", "-c", script], stdout=stream, timeout=60)
    assert ("truncated" in notices(report(tmp_path / "stream"))) == truncated
