"""A recording of given call stacks."""

from pathlib import Path

from fixtures.elf import write_binary
from fixtures.perfdata import HARDWARE, Event, Group, Recording


def record_stacks(folder: Path, cycles: dict[tuple[str, ...], int]) -> Path:
    """One sample for each stack of names, which has the outermost first."""
    folder.mkdir(exist_ok=True)
    binary = write_binary(folder / "app", sorted({name for stack in cycles for name in stack}))
    written = Recording([Group([Event("cycles", HARDWARE, 0, period=1)])])
    written.comm("app", exec=True)
    written.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
    for stack, count in cycles.items():
        written.sample([binary.addresses[name] + 8 for name in reversed(stack)], [count])
    written.write(folder / "perf.data")
    return folder / "perf.data"
