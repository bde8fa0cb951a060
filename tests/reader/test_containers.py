"""The same records must come out of every container, byte order and version."""

import os
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.reader.reading import column, piped, read, refusal, samples, saved, summary
from tests.reader.writer import USER, Attr, Writer, compress, padded


def described(**options: int | str) -> Writer:
    fields = "identifier ip tid time cpu period callchain"
    attrs = [
        Attr(fields=fields, flags="disabled freq exclude_kernel sample_id_all", ids=(1, 2)),
        Attr(config=1, fields=fields, flags="disabled inherit sample_id_all", ids=(3, 4)),
    ]
    writer = Writer(attrs, **options)
    writer.features[3] = writer.string("host")
    writer.features[9] = writer.string("GenuineIntel,6,143,8")
    writer.features[33] = b"unknown."
    writer.features[200] = b"unknown, too"
    writer.name_events("first", "second")
    return writer


def body(writer: Writer, count: int = 50) -> list[bytes]:
    return [writer.comm("app", time=1)] + [
        writer.sample(i % 2, ip=i * 7919, time=10 + i, period=i, cpu=3, chain=[USER, i, i * i])
        for i in range(count)
    ]


CONTAINERS: dict[str, Callable[[Writer, list[bytes]], bytes]] = {
    "file": lambda w, records: w.file(*records),
    "pipe": lambda w, records: w.pipe(*records),
    "attrs last": lambda w, records: w.file(*records, attrs_last=True),
    "first magic": lambda w, records: w.file(*records, old_header=104),
    "zstd": lambda w, records: w.file(w.compressed(b"".join(records), step=101)),
    "zstd 2": lambda w, records: w.file(w.compressed(b"".join(records), step=101, kind=83)),
    "zstd pipe": lambda w, records: w.pipe(w.compressed(b"".join(records))),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("order, long_size", [("<", 8), (">", 8), (">", 4)])
def test_every_container_gives_the_same(
    tmp_path: Path, container: str, order: str, long_size: int
) -> None:
    writer = described(order=order, long_size=long_size)
    path = saved(tmp_path, CONTAINERS[container](writer, body(writer)))
    parsed = read(path)
    assert column(parsed["events"], "name") == ["first", "second"]
    assert column(parsed["events"], "by_frequency") == [True, False]
    assert column(parsed["events"], "exclude_kernel") == [True, False]
    assert column(parsed["events"], "inherit") == [False, True]
    assert parsed["cpuid"] == "GenuineIntel-6-8F-8"
    assert not parsed["truncated"]
    assert [(s["event"], s["pid"], s["tid"], s["cpu"], s["chain"]) for s in samples(parsed)] == [
        (i % 2, 10, 11, 3, [USER, i, i * i]) for i in range(50)
    ]
    assert piped(path) == parsed


@pytest.mark.parametrize("container", ["file", "pipe", "zstd pipe"])
def test_inputs_of_many_blocks(tmp_path: Path, container: str) -> None:
    writer = described()
    path = saved(tmp_path, CONTAINERS[container](writer, body(writer, 1000) * 50))
    assert summary(path)["totals"] == [249500 * 50, 250000 * 50]
    assert piped(path, "--summary") == summary(path)


@pytest.mark.parametrize("size", [64, 72, 80, 96, 112, 136, 144, 400])
def test_any_attr_size(tmp_path: Path, size: int) -> None:
    writer = described(attr_size=size)
    for content in writer.file(*body(writer)), writer.pipe(*body(writer)):
        assert summary(saved(tmp_path, content))["totals"] == [600, 625]


@pytest.mark.parametrize("order", "<>")
def test_the_oldest_header_names_events_by_config(tmp_path: Path, order: str) -> None:
    writer = Writer([Attr(2, 77, fields="ip tid", flags="")], order=order, attr_size=64)
    types = writer.words(77) + b"sched:sched_wakeup".ljust(64, b"\0")
    content = writer.file(writer.sample(), writer.sample(), old_header=72, event_types=types)
    parsed = summary(saved(tmp_path, content))
    assert column(parsed["events"], "name") == ["sched:sched_wakeup"]
    assert parsed["totals"] == [2000]
    assert summary(saved(tmp_path, writer.file(writer.sample(), old_header=56)))["samples"] == 1


def test_the_first_build_ids_had_no_pid(tmp_path: Path) -> None:
    writer = Writer()
    writer.features[2] = b"".join(
        writer.record(0, b"\xab" * 20 + bytes(4) + padded(path))
        for path in ("/bin/true", "[kernel.kallsyms]")
    )
    first, second = read(saved(tmp_path, writer.file(writer.round(), old_header=104)))["records"]
    assert (first["path"], second["path"]) == ("/bin/true", "[kernel.kallsyms]")
    assert first["id"] == "ab" * 20


def test_redirected_input_and_fifos(tmp_path: Path) -> None:
    writer = described()
    path = saved(tmp_path, writer.file(*body(writer)))
    with saved(tmp_path, b"junk" + path.read_bytes(), "later").open("rb", buffering=0) as file:
        file.seek(4)
        assert read("-", stdin=file) == read(path)
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen(["cp", path, tmp_path / "fifo"]):
        assert read(tmp_path / "fifo") == read(path)


@pytest.mark.parametrize("size", [24, 300_000])
def test_unknown_records_and_payloads_are_skipped(tmp_path: Path, size: int) -> None:
    writer = Writer()
    payload = (writer.sample(period=999) * size)[:size]
    trace = writer.record(71, writer.words(size, 0, 0, 0, 0)) + payload
    unknown = [writer.record(kind, b"odd") for kind in (0, 63, 84, 85, 32769, 2**32 - 1)]
    records = [writer.sample(period=1), trace, *unknown, writer.sample(period=2)]
    assert summary(saved(tmp_path, writer.file(*records)))["totals"] == [3]
    assert piped(saved(tmp_path, writer.pipe(*records)))["totals"] == [3]
    cut = piped(saved(tmp_path, writer.pipe(records[0], trace[:-1])))
    assert (cut["totals"], cut["truncated"]) == ([1], True)


@pytest.mark.parametrize("container", ["file", "pipe"])
def test_a_cut_file_gives_what_is_whole(tmp_path: Path, container: str) -> None:
    writer = described()
    records = body(writer, 5)
    content = CONTAINERS[container](writer, records)
    ends = [content.index(record) + len(record) for record in records]
    for length in range(ends[0] + 1, len(content), 23):
        parsed = summary(saved(tmp_path, content[:length]))
        assert parsed["samples"] == sum(end <= length for end in ends[1:])
        assert parsed["truncated"] == (container == "file" or length not in ends)


def test_a_cut_header_is_an_error(tmp_path: Path) -> None:
    content = described().file()
    for length in 3, 8, 50, 104, 200:
        assert "cut short" in refusal(saved(tmp_path, content[:length]))


@pytest.mark.parametrize("tail", [b"", b"\x09\0\0\0\0\0\x40\0abc", bytes(100)])
def test_a_killed_recording(tmp_path: Path, tail: bytes) -> None:
    writer = described()
    parsed = summary(saved(tmp_path, writer.file(*body(writer), tail, killed=True)))
    assert (parsed["totals"], parsed["truncated"]) == ([600, 625], True)
    assert column(parsed["events"], "name") == ["cycles:u", "instructions"]


def test_compressed_data_that_ends_inside_a_record(tmp_path: Path) -> None:
    writer = described()
    parsed = summary(saved(tmp_path, writer.pipe(writer.compressed(b"".join(body(writer))[:-5]))))
    assert (parsed["samples"], parsed["truncated"]) == (49, True)


def test_a_cut_compressed_record_gives_its_whole_blocks(tmp_path: Path) -> None:
    writer = Writer()
    packed = compress(writer.sample() * 3) + compress(writer.sample() * 2)
    parsed = summary(saved(tmp_path, writer.pipe(writer.record(81, packed))[:-9]))
    assert (parsed["samples"], parsed["truncated"]) == (3, True)


def test_wrong_files_get_their_cause(tmp_path: Path) -> None:
    assert "No such file" in refusal(tmp_path / "missing")
    assert "is a directory" in refusal(tmp_path)
    assert "empty" in refusal(saved(tmp_path, b""))
    assert "not a perf.data file" in refusal(saved(tmp_path, "Dear reader,\n1, 2, 3\n"))
    assert "not a perf.data file" in refusal("/dev/zero")
    assert "gzip" in refusal(saved(tmp_path, b"\x1f\x8b\x08\0"))
    assert refusal(saved(tmp_path, b"")).startswith(f"{tmp_path}/input: ")


def test_roots_file_gets_the_remedy() -> None:
    if not Path("/etc/shadow").exists():
        pytest.skip("needs a file that only root can read")
    try:
        message = refusal("/etc/shadow", user=65534 if os.geteuid() == 0 else None)
    except PermissionError:
        pytest.skip("needs a build that not only root can run")
    assert "sudo chown" in message


def test_damage_is_reported_with_its_offset(tmp_path: Path) -> None:
    writer = Writer([Attr(fields="ip id callchain"), Attr(fields="ip id callchain", ids=[2])])
    good = writer.sample()
    offset = len(writer.pipe(good))
    for record, cause in [
        (struct.pack("<IHH", 9, 0, 4), "size as 4"),
        (writer.record(9, writer.words(1, 1, 2**61)), "run past its end"),
        (writer.sample(id=99), "id 99"),
        (writer.record(1, b"short"), "shorter than its fields"),
        (writer.record(81, b"not zstd at all"), "cannot decompress"),
        (writer.record(83, writer.words(99)), "longer than its record"),
        (writer.compressed(writer.compressed(good)), "holds another"),
        (writer.pipe()[16:], "after the first sample"),
    ]:
        message = refusal(saved(tmp_path, writer.pipe(good, record, good)))
        assert f"offset {offset}: " in message and cause in message


def test_limits(tmp_path: Path) -> None:
    many = Writer([Attr(ids=[i]) for i in range(4097)])
    assert "limit of 4096" in refusal(saved(tmp_path, many.file(many.sample())))
    writer = Writer()
    for records in b"\x20" * 0x2020 * 1500, writer.record(99) * 2**20:
        bomb = writer.compressed(records) * 30
        assert "expands past the limit" in refusal(saved(tmp_path, writer.file(bomb)))
    writer.name_events("x" * 4097)
    assert "limit of 4096 bytes" in refusal(saved(tmp_path, writer.file(writer.sample())))
