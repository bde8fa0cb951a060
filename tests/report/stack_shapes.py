"""A program whose true call stacks are known, built in several ways."""

from pathlib import Path

import pytest

from tests.harness import SOURCE, perf_records, run

POINTERS = "-fno-omit-frame-pointer"
NO_POINTERS = "-fomit-frame-pointer"


def build(path: Path, *flags: str) -> Path:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    run("gcc", "-O2", "-pthread", *flags, SOURCE / "tests/report/programs/stacks.c", "-o", path)
    return path
