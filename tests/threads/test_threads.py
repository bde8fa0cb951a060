"""Reports must not depend on how threads are scheduled. ThreadSanitizer runs these too."""

import os
from pathlib import Path

import pytest

from fixtures.simulator import simulate, zipf
from tests.harness import perf_record, tdreport

_MANY_BINARIES = "for i in 1 2 3; do ls -lR /usr/include | sort | gzip | sha256sum; done"


def on_one_cpu() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def assert_same_on_one_cpu(data: Path, *options: str) -> None:
    outputs = [data.with_suffix(suffix) for suffix in (".tdp", ".svg")]
    words = [data, *options, *(word for path in outputs for word in ("-o", path))]
    tdreport(*words)
    expected = [path.read_bytes() for path in outputs]
    tdreport(*words, preexec_fn=on_one_cpu)
    assert [path.read_bytes() for path in outputs] == expected


def test_many_stacks(tmp_path: Path) -> None:
    simulate(tmp_path / "run.data", zipf(300, stacks=3000), windows=20000)
    assert_same_on_one_cpu(tmp_path / "run.data")


@pytest.mark.parametrize("way", [["-g", "-z"], ["--call-graph", "dwarf,2048"]])
def test_many_binaries(tmp_path: Path, way: list[str]) -> None:
    data = perf_record(tmp_path / "run.data", *way, "-e", "cpu-clock:u", "sh", "-c", _MANY_BINARIES)
    assert_same_on_one_cpu(data, "--inline")
