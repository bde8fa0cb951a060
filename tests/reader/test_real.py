"""Recordings that perf made: public ones, emulated ones, and some made here and shown to perf."""

import ctypes
import json
import mmap
import os
import re
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.harness import SOURCE, notices, perf_record, perf_records, report, run, shared
from tests.reader.reading import column, piped, read, samples, saved, summary
from tests.reader.writer import USER, USER_DEFERRED, Attr, Writer

BUSY = [
    sys.executable,
    "-S",
    "-c",
    "for _ in range(40): sum(range(50000)), bytes(1 << 20).count(1)",
]
GROUP = "{cpu-clock/period=100000/,page-faults}:Su"
CORPUS = sorted(path.name for path in (SOURCE.parent / "shared" / "corpus").glob("*.data"))


def test_the_corpus_is_all_there() -> None:
    assert CORPUS == sorted(json.loads(shared("corpus/expected.json").read_text()))


@pytest.mark.parametrize("name", CORPUS)
def test_public_recordings(name: str) -> None:
    expected = json.loads(shared("corpus/expected.json").read_text())[name]
    path = shared(f"corpus/{name}")
    parsed = report(path)
    assert parsed["samples"] == expected["samples"]
    assert "truncated" not in notices(parsed)
    totals = column(parsed["events"], "total")
    # The reference leaves out events without samples.
    assert expected["totals"] in (None, [total for total in totals if total])
    streamed = piped(path, "--summary")
    assert (streamed["totals"], streamed["backwards"]) == (totals, 0)


@pytest.mark.parametrize(
    "name, count, totals",
    [
        ("leader", 3344, [808168124, 404084062, 0, 0]),
        ("leader-threads-lost", 859, [203391086, 101695543, 0, 0]),
        ("leader-systemwide", 3612, [816037700, 408019034, 0, 0, 237, 0]),
        ("leader-throttled", 813, [325208040, 402086888, 0, 0]),
        ("each-samples", 3630, [807218162, 403011284]),
        ("raw-names", 3343, [808052612, 404026306, 0, 0]),
        ("multiplexed", 3563, [403917632, 201958816, 0, 0, 404550720, 202275360, 0, 0]),
        ("stat", 0, [804383944, 402191972, 0, 0]),
    ],
)
def test_emulated_recordings(tmp_path: Path, name: str, count: int, totals: list[int]) -> None:
    path = shared(f"emulated/n1-{name}.data")
    parsed = report(path)
    assert (parsed["samples"], column(parsed["events"], "total")) == (count, totals)
    whole = summary(path)
    assert whole["system_wide"] == (name == "leader-systemwide")
    assert {e["pmu"] for e in whole["events"] if e["kind"] == "core"} == {"armv8_pmuv3"}

    # Without its features, a file must still give the same groups and sums.
    content = path.read_bytes()
    end = sum(int.from_bytes(content[at : at + 8], "little") for at in (40, 48))
    bare = summary(saved(tmp_path, content[:end]))
    assert (bare["totals"], bare["truncated"]) == (totals, True)
    assert bare["system_wide"] == whole["system_wide"]
    for key in "kind", "method", "group":
        assert column(bare["events"], key) == column(whole["events"], key)


def by_perf(path: Path) -> list[tuple[int, int, int, int]]:
    """The thread, time, period and address of each of the first event's samples."""
    fields = "event,tid,time,period,ip"
    lines = run("perf", "script", "--ns", "-G", "-F", fields, "-i", path).stdout
    found = re.findall(r"(\d+) +(\d+)\.(\d{9}): +(\d+) +cpu-clock\S* +([0-9a-f]+)", lines)
    return [(int(tid), int(s + ns), int(n), int(ip, 16)) for tid, s, ns, n, ip in found]


@pytest.mark.parametrize(
    "options",
    ["-g", "-z", "--threads", "--threads -z", "--call-graph dwarf,1024 -d -W -R", "--kcore"],
)
def test_samples_agree_with_perf(tmp_path: Path, options: str) -> None:
    if "kcore" in options and not os.access("/proc/kcore", os.R_OK):
        pytest.skip("needs root, and a kernel with /proc/kcore")
    path = perf_record(tmp_path / "out", "-e", "cpu-clock:u", "-F", 5000, *options.split(), *BUSY)
    parsed = read(path)
    ours = [(s["tid"], s["time"], s["period"], s["ip"] % 2**64) for s in samples(parsed)]
    assert len(ours) > 20 and ours == by_perf(path)
    assert (parsed["workload"], parsed["truncated"]) == (BUSY, False)
    assert parsed["kcore_dir"] == (f"{path}/kcore_dir" if "kcore" in options else None)


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_a_group_through_a_pipe_agrees_with_perf(tmp_path: Path, options: list[str]) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    command = ["perf", "record", "-q", "-N", "-o", "-", "-e", GROUP, *options, *BUSY]
    path = saved(tmp_path, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    parsed = piped(path)
    assert column(parsed["events"], "method")[:2] == ["leader", "leader"]
    assert parsed["totals"][0] == sum(period for _, _, period, _ in by_perf(path)) > 0


def test_the_kernels_deferred_call_chains_are_joined(tmp_path: Path) -> None:
    """perf before 6.19 cannot ask for them, so this opens the event itself."""
    flags = "sample_id_all defer_callchain defer_output exclude_kernel"
    writer = Writer([Attr(1, 0, 100_000, "ip tid time callchain", flags=flags, ids=[])])
    attr = writer.pipe()[24:]
    call = {"x86_64": 298, "aarch64": 241}.get(os.uname().machine)
    descriptor = ctypes.CDLL(None).syscall(call, attr, 0, -1, -1, 0) if call else -1
    if descriptor < 0:
        pytest.skip("needs a kernel that defers call chains")
    with os.fdopen(descriptor, "rb"), mmap.mmap(descriptor, mmap.PAGESIZE + (1 << 18)) as ring:
        sum(range(1_000_000))
        (head,) = struct.unpack_from("Q", ring, 1024)
        records = ring[mmap.PAGESIZE : mmap.PAGESIZE + head]
    if writer.words(USER_DEFERRED) not in records:
        pytest.skip("needs a kernel that defers call chains")
    found = samples(read(saved(tmp_path, writer.pipe(records))))[:-1]
    assert len(found) > 10
    assert all(sample["chain"][:2] == [USER, sample["ip"]] for sample in found)


def test_a_killed_perf_leaves_a_readable_file(tmp_path: Path) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    path = tmp_path / "out"
    command = ["perf", "record", "-q", "-N", "-m", "4", "-o", path, "-e", GROUP]
    with subprocess.Popen(
        [*command, "sh", "-c", "while :; do :; done"], start_new_session=True
    ) as perf:
        while perf.poll() is None and not (path.exists() and path.stat().st_size > 100_000):
            time.sleep(0.01)
        os.killpg(perf.pid, signal.SIGKILL)
    parsed = report(path)
    assert "truncated" in notices(parsed)
    assert column(parsed["events"], "name")[:2] == ["cpu-clock:u", "page-faults:u"]
    assert parsed["samples"] > 100


@pytest.mark.parametrize("output", ['"$0"', '- > "$0"'])
def test_switches_agree_with_perf(tmp_path: Path, output: str) -> None:
    path = tmp_path / "out"
    script = (
        "mount -t tracefs none /sys/kernel/tracing; "
        f"perf record -q -N -e sched:sched_switch -o {output} -- sh -c 'sleep 0.01; sleep 0.01'"
    )
    if not perf_records() or run("unshare", "-m", "sh", "-c", script, path, status=None).returncode:
        pytest.skip("needs root, to mount tracefs in a namespace of its own")
    shown = run("perf", "script", "-F", "trace", "-i", path).stdout
    pattern = (
        r"(?:prev_pid=|:)(\d+) (?:prev_prio=\d+ prev_state=|\[\d+\] )(\S+) ==>.*(?:pid=|:)(\d+) "
    )
    expected = [
        [int(before), int(after), state[0] == "R", state[0] in "XZ"]
        for before, state, after in re.findall(pattern, shown)
    ]
    assert len(expected) >= 2 and column(samples(read(path)), "switch") == expected


@pytest.mark.parametrize("options", [[], ["-I", "20"]])
def test_stat_record_agrees_with_what_perf_printed(tmp_path: Path, options: list[str]) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    counted = ["-x,", *options, "-e", "page-faults:u,minor-faults:u", *BUSY]
    run("perf", "stat", "record", "-o", tmp_path / "out", *counted)
    printed = run("perf", "stat", "-x,", "report", "-i", tmp_path / "out").stderr
    faults = sum(map(int, re.findall(r"(\d+),,page-faults", printed)))
    assert summary(tmp_path / "out")["totals"][0] == faults > 0
    assert summary(saved(tmp_path, printed))["totals"] == summary(tmp_path / "out")["totals"]
    stream = subprocess.run(["perf", "stat", "record", "-o", "-", *counted], capture_output=True)
    assert piped(saved(tmp_path, stream.stdout))["totals"][0] == pytest.approx(faults, rel=0.2)
