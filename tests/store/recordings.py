"""Small recordings whose every count is chosen by the test."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fixtures.elf import write_binary
from fixtures.perfdata import HARDWARE, Event, Group, Machine, Recording
from fixtures.simulator import Behaviour, Function, Phase, Program
from tests.harness import Word, tdreport

PERIOD = 100_000
CYCLES = Event("cycles", HARDWARE, 0, period=PERIOD)
INSTRUCTIONS = Event("instructions", HARDWARE, 1)
XEON = Machine(cpuid="GenuineIntel,6,143,8")
_PIDS = itertools.count(1001, 7)

# For each binary's path, below the recording's folder: each function's samples.
Work = Mapping[str, Mapping[str, int]]


def record(
    path: Path,
    work: Work | None = None,
    groups: Sequence[Group] = (Group([CYCLES, INSTRUCTIONS]),),
    ipc: float = 2,
    pid: int | None = None,
    command: Sequence[str] = (),
    **machine: Any,
) -> Path:
    """A group's members count `ipc` times its leader. The first binary is the program."""
    # Recordings with the same samples are the same recording.
    pid = pid or next(_PIDS)
    work = work or {"app": {"solve": 300, "parse": 100}}
    recording = Recording(groups, dataclasses.replace(XEON, **machine), command)
    recording.comm(Path(next(iter(work))).name, exec=True, pid=pid)
    for index, (name, functions) in enumerate(work.items()):
        file = path.with_suffix(".files") / name
        file.parent.mkdir(parents=True, exist_ok=True)
        binary = write_binary(file, list(functions), 0x400000 + (index + pid % 7) * 0x1000000)
        recording.mmap(file, binary.start, binary.length, build_id=binary.build_id, pid=pid)
        for function, samples in functions.items():
            for _ in range(samples):
                _sample(recording, binary.addresses[function], ipc, pid)
    return recording.write(path)


def save(*arguments: Word, output: Path) -> Path:
    tdreport(*arguments, "-o", output)
    return output


def _sample(recording: Recording, address: int, ipc: float, pid: int) -> None:
    first = 0
    for group in recording.groups:
        period = group.events[0].period
        counts = [period, *[round(period * ipc)] * (len(group.events) - 1)] if group.read else []
        recording.sample(address, counts, event=first, pid=pid)
        first += len(group.events)


def solver(dram: float = 40, share: float = 50, run: float = 10, name: str = "solver") -> Program:
    """`solve` waits for memory as `dram` says. The other functions are always the same."""
    parts = [
        Function("solve", share, Behaviour(dram_bound=dram), variation=0.1),
        Function("parse", 30, Behaviour(branch_mispredicts=30), variation=0.1),
        Function("pack", 20, Behaviour(light_operations=90), variation=0.1),
    ]
    return Program(name, [Phase(parts, callers=["main"], run=run)])
