"""Records come out in time order, in memory that does not follow the file's size."""

import os
import random
import subprocess
from pathlib import Path

import pytest

from tests.harness import WRAPPER
from tests.reader.reading import DUMP, column, measured, piped, read, refusal, saved, summary
from tests.reader.writer import LOST, Attr, Writer


def times(path: Path) -> list[int]:
    return column(read(path)["records"], "time")


@pytest.mark.parametrize("rounds", [True, False])
@pytest.mark.parametrize("rings", [2, 256])
def test_rings_are_merged_stably(tmp_path: Path, rings: int, rounds: bool) -> None:
    rng = random.Random(rings)
    writer = Writer()
    records, written = [], []
    for start in range(1000, 7000, 1000):
        for ring in range(rings):
            # A round may hold records from as far back as the one before it.
            lag = 900 * (ring % 2)
            for time in sorted(rng.choices(range(start - lag, start + 100), k=600 // rings)):
                records.append(writer.sample(time=time, ip=len(written)))
                written.append((time, len(written)))
        records += [writer.round()] * rounds
    for content in writer.file(*records), writer.pipe(writer.compressed(b"".join(records))):
        found = piped(saved(tmp_path, content))["records"]
        assert [(record["time"], record["ip"]) for record in found] == sorted(written)


def test_stragglers_and_timeless_records_are_due_at_once(tmp_path: Path) -> None:
    w = Writer()
    early = [w.sample(time=10), w.round(), w.sample(time=30), w.round()]
    late = [w.sample(time=5), w.comm("a", time=0), w.comm("b", time=-1), w.sample(time=20)]
    assert times(saved(tmp_path, w.file(*early, *late))) == [10, 5, -1, -1, 20, 30]


def test_files_whose_mappings_have_no_times_keep_their_order(tmp_path: Path) -> None:
    w = Writer([Attr(flags="")])
    content = w.file(w.sample(time=9), w.comm("a"), w.sample(time=3))
    assert times(saved(tmp_path, content)) == [9, -1, 3]


def test_a_loss_stays_before_the_next_sample_of_its_ring(tmp_path: Path) -> None:
    w = Writer()
    content = w.file(w.sample(time=10), w.sideband(LOST, w.words(1, 5), time=52), w.sample(time=50))
    assert times(saved(tmp_path, content)) == [10, 52, 50]


def test_events_may_keep_their_times_in_different_places(tmp_path: Path) -> None:
    w = Writer([Attr(fields="identifier time"), Attr(fields="identifier ip time cpu", ids=[2])])
    records = [w.sample(1, time=4), w.comm("a", time=3), w.comm("b", event=1, time=2), w.sample()]
    assert times(saved(tmp_path, w.file(*records))) == [1, 2, 3, 4]


@pytest.mark.parametrize("packed", [False, True])
def test_directories_are_merged(tmp_path: Path, packed: bool) -> None:
    writer = Writer()
    writer.features[24] = writer.words(1)
    saved(tmp_path, writer.file(writer.comm("app", time=0)), "data")
    assert "data.0" in refusal(tmp_path)
    rings = [range(1 + ring, 4000, step) for ring, step in enumerate([1, 3, 500, 10**9] * 3)]
    for ring, moments in enumerate(rings):
        records = b"".join(writer.sample(time=time) for time in moments)
        saved(tmp_path, writer.compressed(records) if packed else records, f"data.{ring}")
    saved(tmp_path, b"", "data.12")
    saved(tmp_path, b"junk", "data.old")
    assert times(tmp_path) == [-1, *sorted(time for moments in rings for time in moments)]
    assert summary(tmp_path / "data") == summary(tmp_path)
    assert not summary(tmp_path)["truncated"]
    os.truncate(tmp_path / "data.2", 30)
    assert summary(tmp_path)["truncated"]
    (tmp_path / "data.2").unlink()
    assert summary(tmp_path)["truncated"]
    with (tmp_path / "data").open("rb") as header:
        assert "whole directory" in refusal("-", stdin=header, cwd=tmp_path)


def test_a_directory_with_a_copy_of_the_kernel(tmp_path: Path) -> None:
    writer = Writer()
    saved(tmp_path, writer.file(writer.sample()), "data")
    (tmp_path / "kcore_dir").mkdir()
    parsed = summary(tmp_path)
    assert (parsed["samples"], parsed["kcore_dir"]) == (1, f"{tmp_path}/kcore_dir")


def test_a_ring_that_was_written_backwards(tmp_path: Path) -> None:
    writer = Writer()
    content = writer.file(*(writer.sample(time=time) for time in range(500, 0, -1)), writer.round())
    assert times(saved(tmp_path, content)) == list(range(1, 501))


@pytest.mark.parametrize(
    "rounds, stream, most",
    [(True, False, 16), (True, True, 16), (False, False, 32), (False, True, 80)],
)
def test_memory_is_flat(tmp_path: Path, rounds: bool, stream: bool, most: int) -> None:
    writer = Writer([Attr(fields="ip time stack_user")])
    stack = bytes(30000)
    path = saved(tmp_path, writer.pipe())
    with path.open("ab") as file:
        for start in range(1, 4000, 20):
            for ring in range(2):
                for time in range(start + ring, start + 20, 2):
                    file.write(writer.sample(time=time, stack=stack))
            file.write(writer.round() * rounds)
    with subprocess.Popen(["cat", path if stream else os.devnull], stdout=subprocess.PIPE) as cat:
        parsed, peak = measured("-" if stream else path, "--summary", stdin=cat.stdout)
    assert (parsed["samples"], parsed["backwards"]) == (4000, 0)
    if not WRAPPER and b"__asan_init" not in DUMP[-1].read_bytes():
        assert 0 < peak < most  # of 115 MiB
    path.unlink()
