"""Runs the built program, perf and the compiler for the end-to-end tests."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TDREPORT_BUILD", SOURCE / "build")).resolve()
PROGRAM = BUILD / "cli" / "tdreport"
# An emulator to put before the built programs, when they are for another architecture.
WRAPPER = shlex.split(os.environ.get("TDREPORT_WRAPPER", ""))

Json = dict[str, Any]
Word = str | Path | int | float


def run(*command: Word, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command, and checks its exit status unless that is None."""
    options.setdefault("timeout", 600)
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    assert "Sanitizer" not in result.stderr, result.stderr
    assert "runtime error:" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, (command, result.stderr)
    return result


def tdreport(*arguments: Word, **options: Any) -> subprocess.CompletedProcess[str]:
    return run(*WRAPPER, PROGRAM, *arguments, **options)


def report(*arguments: Word, **options: Any) -> Json:
    parsed: Json = json.loads(tdreport(*arguments, "--format", "json", **options).stdout)
    return parsed


def rows(parsed: Json, core: int = 0) -> dict[str, Json]:
    """Rows by name; of rows that share one, the hottest."""
    return {row["name"]: row for row in reversed(parsed["cores"][core]["rows"])}


def page_data(html: str) -> Json:
    parsed: Json = json.loads(re.findall(r'id="data">(.*?)</script>', html, re.DOTALL)[0])
    return parsed


def notices(parsed: Json) -> dict[str, str]:
    return {notice["code"]: notice["text"] for notice in parsed["notices"]}


def shared(path: str) -> Path:
    """A reference file from outside the project; skips the test where those are absent."""
    folder = SOURCE.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return folder / path


@functools.cache
def perf_records() -> bool:
    if WRAPPER or not shutil.which("perf"):
        return False
    return run("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode == 0


def perf_record(output: Path, *arguments: Word, **options: Any) -> Path:
    """Records without touching the build-id cache; skips the test where perf cannot record."""
    if not perf_records():
        pytest.skip("needs a perf that may record")
    # Recent kernels refuse others even the request for kernel stacks.
    unprivileged = ["--user-callchains"] if os.geteuid() else []
    run("perf", "record", "-q", "-N", *unprivileged, "-o", output, *arguments, **options)
    return output
