"""The page-fault experiment, with real perf: of two functions that take turns, only one faults."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.reporter import Reporter

OPTIONS = ["-F", "4000", "-e", "{cpu-clock,page-faults}:Su"]


class Blame(NamedTuple):
    """The percentage of the faults that go to the function that has none."""

    plain: float
    corrected: float
    quality: str


def blame(report: Reporter, recording: Path) -> Blame:
    rows = {row["name"]: row for row in report(recording)["cores"][0]["rows"]}
    innocent, guilty = rows["never_faulting"], rows["faulting"]
    plain = [row["counts"]["page-faults"] for row in (innocent, guilty)]
    corrected = [
        row["metrics"]["page_faults_per_ms"] * row["counts"]["cpu-clock"]
        for row in (innocent, guilty)
    ]
    return Blame(
        100 * plain[0] / sum(plain),
        100 * corrected[0] / sum(corrected),
        innocent["quality"],
    )


def run_experiment(report: Reporter, workload: Path, turn: int) -> Blame:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "perf.data")
        record = ["perf", "record", "-q", "-N", *OPTIONS, "-o", str(path)]
        subprocess.run([*record, str(workload), str(turn), "3"], check=True)
        return blame(report, path)
