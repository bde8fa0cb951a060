"""Times commands."""

import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# A command that takes longer than this, in seconds, is not repeated.
_LONG = 20
_TIME_LIMIT = 120


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None  # peak resident memory; None if it was stopped at the time limit


def run_once(command: str, folder: Path) -> Cost:
    """`command` is for sh, and runs in `folder`."""
    # GNU time is between us and the command because a child's peak starts at its parent's.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            ["timeout", str(_TIME_LIMIT), "time", "-f", "%M", "-o", peak.name, "sh", "-c", command],
            cwd=folder,
            env={**os.environ, "DEBUGINFOD_URLS": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)  # timeout has its own process group
            raise
        seconds = time.perf_counter() - started
        if seconds >= _TIME_LIMIT:
            return Cost(_TIME_LIMIT, None)
        if status != 0:
            errors.seek(0)
            raise SystemExit(f"exit status {status} from: {command}\n{errors.read()}")
        return Cost(seconds, int(peak.read()) * 1024 / 1e6)


def measure(commands: list[str], folder: Path, repeats: int) -> list[Cost]:
    """Each command's run of median wall time. They take turns, as a machine's speed drifts."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(repeats):
        for command, costs in zip(commands, runs):
            if not costs or costs[0].seconds < _LONG:
                costs.append(run_once(command, folder))
    return [sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2] for costs in runs]


def warm(path: Path) -> None:
    """Brings a file into the page cache, so that neither side pays for the disk."""
    with open(path, "rb") as file:
        while file.read(1 << 24):
            pass
