"""Runs dump.c, which prints what the reader makes of a file."""

import json
import subprocess
from pathlib import Path
from typing import Any

from tests.harness import BUILD, WRAPPER, Json, run

DUMP = [*WRAPPER, BUILD / "tests" / "reader" / "dump-records"]


def saved(folder: Path, content: bytes | str, name: str = "input") -> Path:
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def measured(path: Path | str, *options: str, **more: Any) -> tuple[Json, float]:
    """What read() gives, and the peak memory in MiB."""
    result = run(*DUMP, *options, path, **more)
    assert result.stderr == ""
    *records, whole, peak = map(json.loads, result.stdout.splitlines())
    return {**whole, "records": records}, peak / 1024


def read(path: Path | str, *options: str, **more: Any) -> Json:
    """The file's summary, with its records under "records". Numbers are signed."""
    return measured(path, *options, **more)[0]


def summary(path: Path | str, **more: Any) -> Json:
    return read(path, "--summary", **more)


def piped(path: Path, *options: str) -> Json:
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        return read("-", *options, stdin=cat.stdout)


def refusal(path: Path | str, **more: Any) -> str:
    message = run(*DUMP, "--summary", path, status=1, **more).stderr
    assert message.count("\n") == 1
    return message


def column(items: list[Json], key: str) -> list[Any]:
    return [item[key] for item in items]


def samples(parsed: Json) -> list[Json]:
    return [record for record in parsed["records"] if record["type"] == "sample"]
