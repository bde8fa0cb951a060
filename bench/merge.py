"""Times merging and comparing many saved profiles, and prints the table of docs/clusters.md.

Each rank is a simulated recording of its own: 10,000 samples of a seven-event group in the same
5,000 call stacks, with other counts, another order and another process number.
"""

import argparse
import functools
import multiprocessing
import os
import random
import shlex
import subprocess
import tempfile
from pathlib import Path

from bench.measure import run_once
from bench.table import print_table
from fixtures.elf import Binary, write_binary
from fixtures.perfdata import HARDWARE, Event, Group, Machine, Recording

_STACKS = 5000
_FUNCTIONS = 2000
_PERIOD = 1_000_000
_EVENTS = [
    Event("cycles", HARDWARE, 0, period=_PERIOD),
    Event("instructions", HARDWARE, 1),
    Event("slots", config=0x400),
    Event("topdown-retiring", config=0x8000),
    Event("topdown-bad-spec", config=0x8100),
    Event("topdown-fe-bound", config=0x8200),
    Event("topdown-be-bound", config=0x8300),
]
_MERGES = [
    ("table", "{files}"),
    ("SVG", "{files} -o merged.svg"),
    ("saved profile", "{files} -o merged.tdp"),
]
_COMPARISON = ("SVG of `compare`", "compare {files} --labels {labels} -o compared.svg")


@functools.cache
def _stacks(functions: tuple[int, ...]) -> list[list[int]]:
    """Leaf first. Each branches off an earlier one, as the paths of a real call tree do."""
    rng = random.Random(0)
    addresses = [address + 8 for address in functions]
    stacks = [addresses[:1]]
    while len(stacks) < _STACKS:
        stack = [*rng.choices(addresses, k=rng.randint(1, 3)), *rng.choice(stacks)]
        stacks.append(stack)
    return stacks


def _save_rank(tdreport: Path, binary: Binary, rank: int) -> None:
    rng, pid = random.Random(rank), 1000 + rank
    recording = Recording([Group(_EVENTS)], Machine(cpuid="GenuineIntel,6,143,8"))
    recording.comm("solver", exec=True, pid=pid)
    recording.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id, pid=pid)
    for stack in rng.sample(_stacks(tuple(binary.addresses.values())) * 2, 2 * _STACKS):
        parts = [rng.randrange(_PERIOD * 3 // 2) for _ in range(3)]
        slots = 6 * _PERIOD
        recording.sample(stack, [_PERIOD, parts[0], slots, *parts, slots - sum(parts)], pid=pid)
    data = recording.write(binary.path.with_name(f"rank-{rank}.data"))
    subprocess.run(
        [tdreport, data, "-o", data.with_suffix(".tdp")], check=True, capture_output=True
    )
    data.unlink()


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _row(tdreport: Path, folder: Path, ranks: int, output: str, template: str) -> list[str]:
    files = " ".join(f"rank-{rank}.tdp" for rank in range(ranks))
    labels = ",".join(f"run{rank}" for rank in range(ranks))
    arguments = template.format(files=files, labels=labels)
    before = _children_seconds()
    cost = run_once(f"{shlex.quote(str(tdreport))} {arguments}", folder)
    seconds = _children_seconds() - before
    return [f"{ranks:,}", output, f"{seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.merge", description=__doc__)
    parser.add_argument("--tdreport", type=Path, default=Path("build/cli/tdreport"))
    parser.add_argument("--ranks", type=int, default=1000)
    options = parser.parse_args()
    tdreport = options.tdreport.resolve()
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.Pool() as pool:
        folder = Path(scratch)
        binary = write_binary(folder / "solver", [f"kernel_{i}" for i in range(_FUNCTIONS)])
        pool.map(functools.partial(_save_rank, tdreport, binary), range(options.ranks))
        print(f"One rank's profile: {(folder / 'rank-0.tdp').stat().st_size / 1e3:.0f} kB")
        sizes = (options.ranks // 10, options.ranks)
        cases = [(ranks, *merge) for ranks in sizes for merge in _MERGES]
        cases.append((options.ranks // 5, *_COMPARISON))
        rows = (_row(tdreport, folder, *case) for case in cases)
        print_table(["Profiles", "Output", "CPU time", "Memory"], rows)


if __name__ == "__main__":
    main()
