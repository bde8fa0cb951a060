"""Small recordings written sample by sample, so that every expected figure is plain to see."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fixtures.elf import write_binary
from fixtures.perfdata import HARDWARE, RAW, Event, Group, Machine, Recording

PERIOD = 1000
CYCLES = Event("cycles", HARDWARE, 0, period=PERIOD)
INSTRUCTIONS = Event("instructions", HARDWARE, 1)
SAPPHIRE_RAPIDS = Machine(cpuid="GenuineIntel,6,143,8")
TOPDOWN = ["retiring", "bad-spec", "fe-bound", "be-bound"]
TOPDOWN += ["heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"]


def topdown_group() -> Group:
    metrics = [Event(f"topdown-{name}", RAW, 0x8000 + 0x100 * i) for i, name in enumerate(TOPDOWN)]
    dropping = Event("int_misc.uop_dropping", RAW, 0x10AD)
    return Group([Event("slots", RAW, 0x400), CYCLES, *metrics, dropping])


def topdown_counts(*percentages: float) -> list[int]:
    """One window of topdown_group(), from percentages in the order of TOPDOWN."""
    slots = 6 * PERIOD
    return [slots, PERIOD, *(round(slots * percent / 100) for percent in percentages), 0]


class Script(Recording):
    """A recording of one program, in which stacks are written as "main;f;g"."""

    def __init__(
        self,
        folder: Path,
        groups: Sequence[Group] = (Group([CYCLES, INSTRUCTIONS]),),
        machine: Machine = Machine(),
        functions: Sequence[str] = ("main", "f", "g", "h"),
        **options: Any,
    ) -> None:
        super().__init__(groups, machine, **options)
        self.path = folder / "perf.data"
        self.binary = write_binary(folder / "app", functions)
        self.comm("app", exec=True)
        self.mmap(self.binary.path, self.binary.start, self.binary.length)

    def spend(self, stack: str, windows: int, counts: Sequence[int] = (), **where: Any) -> None:
        frames = [self.binary.addresses[name] + 8 for name in reversed(stack.split(";"))]
        for _ in range(windows):
            self.sample(frames, counts or [PERIOD, 2 * PERIOD], **where)

    def done(self) -> Path:
        self.write(self.path)
        return self.path
