"""Arm SPE: its packets, their order among the other records, and their threads."""

import itertools
import struct
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures import spe
from fixtures.perfdata import RAW, Event, Group
from fixtures.spe import Operation, SpeRecording
from tests.harness import Json
from tests.reader.oracle import facts, perf, script
from tests.reader.reading import column, measured, piped, read, refusal, samples, saved, summary
from tests.reader.vendors import CODE, DATA, arm, start
from tests.reader.writer import Attr, Writer

LOAD = Operation(CODE, "load", DATA, 200, spe.DRAM, spe.L1_ACCESS | spe.L1_REFILL)


def parse(recording: SpeRecording, folder: Path) -> Json:
    return read(recording.write(folder / "perf.data"))


def story(parsed: Json) -> list[str | int]:
    """The mappings' paths, and the samples' offsets from CODE."""
    kept = [record for record in parsed["records"] if record["type"] in ("mmap", "sample")]
    return [record.get("path") or record["ip"] - CODE for record in kept]


def tasks(parsed: Json) -> list[tuple[int, int]]:
    return [(sample["pid"], sample["tid"]) for sample in samples(parsed)]


def at(offset: int) -> Operation:
    return replace(LOAD, pc=CODE + offset)


@pytest.mark.parametrize("pipe", [False, True])
def test_trace_that_comes_rounds_late_is_put_in_order(tmp_path: Path, pipe: bool) -> None:
    recording = SpeRecording()
    for i in range(6):
        recording.mmap(f"/lib{i}", CODE, 0x1000, time=recording.now + 1000)
        recording.operation(at(i), cpu=i % 3)
        recording.drain(0)
        recording.round()
    parsed = piped(recording.write(tmp_path / "perf.data", pipe=pipe))
    assert story(parsed) == [step for i in range(6) for step in (f"/lib{i}", i)]
    assert column(samples(parsed), "cpu") == [0, 1, 2] * 2


@pytest.mark.parametrize(
    "recording",
    [
        SpeRecording(timestamps=False),
        SpeRecording(timestamps=False, per_thread=True),
        SpeRecording(boot_time=5),
    ],
)
def test_without_times_the_kernels_notes_place_the_trace(
    tmp_path: Path, recording: SpeRecording
) -> None:
    for i in range(3):
        recording.mmap(f"/lib{i}", CODE, 0x1000, time=recording.now + 1000)
        recording.operation(at(i))
        if i < 2:
            recording.announce()
    parsed = parse(recording, tmp_path)
    assert story(parsed) == ["/lib0", 0, "/lib1", 1, "/lib2", 2]
    assert set(column(samples(parsed), "time")) == {-1}
    assert set(tasks(parsed)) == {(1000, 1000)}


def test_rings_of_threads(tmp_path: Path) -> None:
    recording = SpeRecording(per_thread=True)
    start(recording)
    for tid in (1000, 1001, 1001, 1000):
        recording.operation(LOAD, tid=tid)
    parsed = parse(recording, tmp_path)
    assert tasks(parsed) == [(1000, 1000), (1000, 1001), (1000, 1001), (1000, 1000)]
    assert (set(column(samples(parsed), "cpu")), parsed["guesses"]) == ({-1}, 0)


def test_switches_of_a_whole_machine_give_the_threads_that_perf_finds(tmp_path: Path) -> None:
    recording = SpeRecording(follows=-1)
    last = [0, 0]
    for step, pid in enumerate([20, 30, 0, 20, 30, 40]):
        cpu = step % 2
        recording.comm(f"p{pid}", pid=pid, time=recording.now + 1000)
        recording.switch(True, other=pid, pid=last[cpu], cpu=cpu)
        recording.switch(False, other=last[cpu], pid=pid, cpu=cpu)
        last[cpu] = pid
        recording.operation(LOAD, cpu=cpu)
    parsed = parse(recording, tmp_path)
    assert column(samples(parsed), "pid") == [20, 30, 0, 20, 30, 40]
    assert list(map(facts, samples(parsed))) == script(tmp_path / "perf.data", "--itrace=i1i")


@pytest.mark.parametrize("context", [None, 77777])  # the second, as from a PID namespace
def test_switches_of_tasks_give_the_threads(tmp_path: Path, context: int | None) -> None:
    recording = SpeRecording()
    start(recording)
    recording.start(tid=1001)
    last = 1001
    for tid in (1000, 1001, 1000):
        recording.operation(replace(LOAD, context=context))
        recording.switch(True, tid=last, time=recording.now + 1000)
        recording.announce(tid=last)
        recording.switch(False, tid=tid)
        last = tid
    parsed = parse(recording, tmp_path)
    assert tasks(parsed) == [(1000, 1001), (1000, 1000), (1000, 1001)]
    assert parsed["guesses"] == 0


@pytest.mark.parametrize("follows, task", [(1000, (1000, 1000)), (-1, (-1, -1))])
def test_threads_that_nothing_shows(tmp_path: Path, follows: int, task: tuple[int, int]) -> None:
    recording = SpeRecording(follows=follows, switches=False)
    start(recording)
    recording.start(tid=1001)
    recording.operation(LOAD)
    recording.operation(replace(LOAD, context=1001))
    parsed = parse(recording, tmp_path)
    assert (tasks(parsed), parsed["guesses"]) == ([task, (1000, 1001)], 1)


def test_packets_in_any_order_with_extended_headers(tmp_path: Path) -> None:
    recording = SpeRecording()
    start(recording)
    stamp = LOAD.packets(recording.now + 4000)[-9:]
    recording.trace(
        b"\x49\x00\x53\x0e\x00\x00\x00"
        + struct.pack("<BBQ", 0x20, 0xB2, DATA)  # the data's address, in the long form
        + struct.pack("<BBH", 0x20, 0x98, 321)
        + struct.pack("<BBHBH", 0x22, 0x98, 5, 0x9E, 6)  # counters of the vendor's own
        + struct.pack("<BQBQ", 0x72, 0x3E, 0xB0, 1 << 63 | CODE)
        + stamp
    )
    (sample,) = samples(parse(recording, tmp_path))
    assert (sample["address"], sample["latency"], sample["access"]["level"]) == (DATA, 321, "dram")
    assert [facts(sample)] == script(tmp_path / "perf.data", "--itrace=i1i")


@pytest.mark.parametrize("padding", range(0, 64, 7))
def test_packets_across_the_readers_window(tmp_path: Path, padding: int) -> None:
    recording = SpeRecording()
    recording.trace(bytes(padding))
    for i in range(600):
        recording.operation(at(i))
    parsed = parse(recording, tmp_path)
    assert (story(parsed), parsed["gaps"]) == (list(range(600)), 0)
    assert set(column(samples(parsed), "latency")) == {200}


@pytest.mark.parametrize("damage", [at(9).packets(0)[:cut] for cut in (9, 17, 40)] + [b"\xff\x02"])
@pytest.mark.parametrize("ends_buffer", [False, True])
def test_a_damaged_record_is_left_out(tmp_path: Path, damage: bytes, ends_buffer: bool) -> None:
    recording = SpeRecording()
    recording.operation(at(0))
    recording.trace(damage + bytes(0 if ends_buffer else 16))
    if ends_buffer:
        recording.drain()
    recording.operation(Operation(CODE + 1))
    parsed = parse(recording, tmp_path)
    assert (story(parsed), parsed["gaps"]) == ([0, 1], 1)
    assert samples(parsed)[1]["access"] is None


def snapshots(counts: list[int], most: int | None, timestamps: bool, aligned: bool) -> SpeRecording:
    """One after each count of records, from a ring of 4 KiB."""
    recording, numbers = SpeRecording(timestamps=timestamps), itertools.count()
    for count in counts:
        for number in itertools.islice(numbers, count):
            recording.operation(at(number))
            recording.trace(bytes(0 if aligned else 3))
        recording.snapshot(0, 4096, most)
    return recording


@pytest.mark.parametrize("timestamps", [False, True])
@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("most", [None, 3001])
def test_snapshots_that_overlap_count_each_record_once(
    tmp_path: Path, timestamps: bool, aligned: bool, most: int | None
) -> None:
    counts = [11, 30, 31, 0, 1, 40, 40, 7]
    parsed = parse(snapshots(counts, most, timestamps, aligned), tmp_path)
    assert (story(parsed), parsed["gaps"]) == (list(range(sum(counts))), 0)


@pytest.mark.parametrize("later", [65, 70, 128])
def test_snapshots_of_different_laps_leave_a_gap(tmp_path: Path, later: int) -> None:
    parsed = parse(snapshots([70, later], None, True, True), tmp_path)
    assert story(parsed) == [*range(6, 70), *range(70 + later - 64, 70 + later)]
    assert parsed["gaps"] == 1


def test_a_file_that_is_cut_in_an_overlap(tmp_path: Path) -> None:
    whole = snapshots([64, 10], None, True, True).write(tmp_path / "perf.data").read_bytes()
    parsed = read(saved(tmp_path, whole[: whole.rindex(at(30).packets(0)[:9])]))
    assert story(parsed) == list(range(64))


def test_the_kernels_flags(tmp_path: Path) -> None:
    recording = SpeRecording()
    for flags in (0, spe.TRUNCATED, spe.COLLISION, spe.TRUNCATED | spe.PARTIAL):
        recording.operation(LOAD)
        recording.announce(flags)
    parsed = parse(recording, tmp_path)
    assert (parsed["samples"], parsed["gaps"], parsed["collisions"]) == (4, 2, 1)


def test_a_file_that_is_cut_in_its_trace(tmp_path: Path) -> None:
    recording = SpeRecording()
    for i in range(10):
        recording.operation(at(i))
    whole = recording.write(tmp_path / "perf.data").read_bytes()
    parsed = read(saved(tmp_path, whole[: whole.index(at(7).packets(0)[:9]) + 30]))
    assert (story(parsed), parsed["truncated"]) == (list(range(7)), True)
    assert parsed["events"][0]["pmu"] == "arm_spe"
    assert samples(parsed)[0]["access"]["level"] == "l1_miss"  # the CPU's identity is lost


def test_each_cpu_has_its_own_sources(tmp_path: Path) -> None:
    midrs = [spe.NEOVERSE_V2, 0xC00FAC40, 0x480FD060, spe.KUNPENG_920]
    recording = SpeRecording(midrs=midrs)
    for cpu in range(4):
        recording.operation(replace(LOAD, source=8), cpu=cpu)
    accesses = column(samples(parse(recording, tmp_path)), "access")
    assert column(accesses, "level") == ["l2", "l1", "dram", "l1_miss"]


@pytest.mark.parametrize(
    "events, level, contended",
    [
        (1 << 19, "l2", False),
        (3 << 19, "l2_miss", False),
        (1 << 22, "fill_buffer", False),
        (3 << 19 | spe.LLC_ACCESS | 1 << 21 | 1 << 23, "l3", True),
        (spe.LLC_ACCESS | spe.REMOTE_ACCESS, "remote_cache", False),
    ],
)
def test_events_tell_without_a_source(
    tmp_path: Path, events: int, level: str, contended: bool
) -> None:
    recording = SpeRecording()
    recording.operation(replace(LOAD, source=None, events=LOAD.events | events))
    access = samples(parse(recording, tmp_path))[0]["access"]
    assert (access["level"], access["contended"]) == (level, contended)


def test_kinds_of_operation(tmp_path: Path) -> None:
    recording = SpeRecording()
    for kind in ("load", "store", "atomic", "sve", "branch"):
        recording.operation(Operation(CODE, kind))
    accesses = column(samples(parse(recording, tmp_path)), "access")
    seen = [access and (access["kind"], access["locked"]) for access in accesses]
    assert seen == [("load", False), ("store", False), ("load", True), None, None]


def test_beside_a_group(tmp_path: Path) -> None:
    recording = SpeRecording([Group([Event("r11", RAW, 0x11, 1000), Event("r8", RAW, 8)])])
    for _ in range(5):
        recording.operation(LOAD, cpu=1)
        recording.sample(CODE, [1000, 700], event=1)
    parsed = parse(recording, tmp_path)
    assert column(samples(parsed), "event") == [0, 1] * 5
    assert parsed["totals"] == [5, 5000, 3500, 0]
    assert len(set(column(samples(parsed), "counter"))) == 2


def test_what_perf_injects_counts_each_access_once(tmp_path: Path) -> None:
    path, injected = arm(spe.NEOVERSE_N1).write(tmp_path / "perf.data"), tmp_path / "injected"
    perf("inject", "--itrace", "-i", path, "-o", injected)
    parsed = read(injected)
    before, after = ([facts(s) for s in samples(p) if s["access"]] for p in (read(path), parsed))
    assert after == before and parsed["samples"] > 2 * len(before)
    assert not [e for e in parsed["events"] if (e["kind"], e["config"]) == ("hardware", 0)]


def trace_of(writer: Writer, data: bytes, cpu: int = 0, position: int = 0) -> bytes:
    fields = writer.words(len(data), position, 0) + writer.pack("Iii4x", 0, 11, cpu)
    return writer.record(71, fields) + data


def spe_writer(order: str = "<") -> tuple[Writer, bytes]:
    """With the first form of TIME_CONV, at a tick for each nanosecond."""
    writer = Writer([Attr(type=8, config=1, fields="ip tid time cpu identifier")], order)
    info = writer.record(70, writer.pack("I4x", 4) + writer.words(8, 0))
    return writer, writer.record(79, writer.words(0, 1, 0)) + info


@pytest.mark.parametrize("order", "<>")
def test_trace_among_compressed_records(tmp_path: Path, order: str) -> None:
    """perf record -z leaves the trace as it is, and one record may lie on both sides of it."""
    writer, head = spe_writer(order)
    names = writer.compressed(b"".join(writer.comm(f"n{t}", time=t) for t in (10, 30)), step=30)
    data = b"".join(LOAD.packets(0)[:-8] + struct.pack("<Q", time) for time in (20, 40))
    content = writer.file(head, names[:38], trace_of(writer, data), names[38:])
    records = read(saved(tmp_path, content))["records"]
    assert column(records, "time") == [10, 20, 30, 40]
    assert (records[1]["address"], records[1]["pid"], records[1]["tid"]) == (DATA, 10, 11)


def test_refusals(tmp_path: Path) -> None:
    writer, head = spe_writer()
    short = writer.file(head, writer.record(71, writer.words(0)))
    assert "shorter than its fields" in refusal(saved(tmp_path, short))
    many = writer.file(head, *(trace_of(writer, bytes(8), cpu) for cpu in range(2**16 + 1)))
    assert "65536 CPUs or threads" in refusal(saved(tmp_path, many))


def test_memory_does_not_follow_the_trace(tmp_path: Path) -> None:
    writer, head = spe_writer()
    data = (LOAD.packets(0)[:-8] + struct.pack("<Q", 5)) * 2**11
    peaks = []
    for count in (64, 512):
        rounds = (
            trace_of(writer, data, i % 4, i // 4 * len(data)) + writer.round() for i in range(count)
        )
        parsed, peak = measured(saved(tmp_path, writer.pipe(head, *rounds)), "--summary")
        assert parsed["samples"] == count * 2**11
        peaks.append(peak)
    assert peaks[1] < peaks[0] + 8  # for 56 MiB more


def test_the_trace_of_another_kind_is_skipped(tmp_path: Path) -> None:
    writer, _ = spe_writer()
    coresight = writer.record(70, writer.pack("I4x", 3) + writer.words(8, 0))
    content = writer.file(coresight, trace_of(writer, LOAD.packets(0)))
    assert summary(saved(tmp_path, content))["samples"] == 0
