"""Traces programs, records each in every way, and scores the reports."""

import functools
import multiprocessing
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.traces import programs
from bench.traces.methods import methods
from bench.traces.replay import Run, Trace
from bench.traces.score import Row, score_rows

_SOURCE = Path(__file__).resolve().parents[2]


def build_tools(build: Path) -> Path:
    build = build.resolve()
    if not (build / "bench" / "traces" / "libpmu.so.p").exists():
        # It was configured before valgrind was installed.
        subprocess.run(["meson", "setup", "--reconfigure", build, _SOURCE], check=True)
    subprocess.run(["ninja", "-C", build, "traces"], check=True, stdout=subprocess.DEVNULL)
    return build / "bench" / "traces"


def _measure_program(
    tdreport: Path, tools: Path, work: Path, runs: Sequence[Run], name: str
) -> list[Row]:
    folder = programs.trace(name, tools, work)
    trace, path = Trace(folder, tools), folder / "perf.data"
    rows: list[Row] = []
    for method in methods(tdreport):
        for run in runs:
            rows += score_rows(tdreport, trace.record(method, run, path), name, trace, method, run)
    trace.close()
    path.unlink()
    return rows


def measure(
    tdreport: Path, tools: Path, work: Path, names: Sequence[str], runs: Sequence[Run]
) -> list[Row]:
    with multiprocessing.Pool() as pool:
        each = pool.map(functools.partial(_measure_program, tdreport, tools, work, runs), names, 1)
    return [row for rows in each for row in rows]
