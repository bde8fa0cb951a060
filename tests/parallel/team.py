"""Recordings of several threads, written a millisecond at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fixtures.elf import write_binary
from fixtures.perfdata import KERNEL_START, PID, SOFTWARE, Event, Group, Machine, Recording
from tests.harness import Json, Word, report

MS = 10**6
CLOCK = Event("cpu-clock", SOFTWARE, 0, period=MS)
BINARIES = {
    "app": ["main", "solve", "setup", "log", "_ZN5Queue4spinEv", "MPI_Bcast"],
    "libgomp.so.1": ["GOMP_parallel", "barrier"],
    "libmpi.so.40": ["MPI_Wait", "MPI_Wtime"],
    "libtbb.so.12": ["steal"],
    "libc.so.6": ["memcpy", "sched_yield", "poll", "read", "pthread_mutex_lock"],
    "libm.so.6": ["exp"],
}
KERNEL = ["_text", "do_futex", "schedule", "clear_page", "handle_mm_fault"]


class Team(Recording):
    """Stacks are written as "main;solve", and None is a millisecond off the CPU."""

    def __init__(
        self,
        folder: Path,
        name: str = "perf.data",
        groups: Sequence[Group] = (Group([CLOCK], read=False),),
        machine: Machine = Machine(cpus=8),
        pid: int = PID,
        **options: Any,
    ) -> None:
        super().__init__(groups, machine, **options)
        self.path, self.pid = folder / name, pid
        self.addresses = {name: KERNEL_START + 4096 * i for i, name in enumerate(KERNEL)}
        self.kallsyms = folder / "kallsyms"
        self.kallsyms.write_text("".join(f"{at:x} T {f}\n" for f, at in self.addresses.items()))
        self.mmap("[kernel.kallsyms]_text", KERNEL_START, 1 << 20, KERNEL_START, pid=-1)
        self.start("app", pid)

    def start(self, command: str, pid: int) -> None:
        self.comm(command, exec=True, pid=pid)
        for i, (name, functions) in enumerate(BINARIES.items()):
            binary = write_binary(self.path.with_name(name), functions, (i + 1) << 24)
            self.mmap(binary.path, binary.start, binary.length, pid=pid)
            self.addresses |= binary.addresses

    def at(self, stack: str, counts: Sequence[int] = (), **where: Any) -> None:
        frames = [self.addresses[name] + 8 for name in reversed(stack.split(";"))]
        self.sample(frames, counts, **{"pid": self.pid, **where})

    def run(self, *threads: Sequence[str | None], first: int = 0, **where: Any) -> None:
        """Side by side. The threads are numbered from `first`, and 0 is the main one."""
        for step in range(max(map(len, threads))):
            time = self.now + MS
            for i, stacks in enumerate(threads):
                tid = where.get("pid", self.pid) + first + i
                if step < len(stacks) and (stack := stacks[step]):
                    self.at(stack, tid=tid, cpu=i, time=time, **where)
            self.now = time

    def done(self) -> Path:
        self.exit(pid=self.pid)
        return self.write(self.path)

    def report(self, *options: Word) -> Json:
        if not self.path.exists():
            self.done()
        return report(self.path, "--kallsyms", self.kallsyms, *options)


def steps(*parts: tuple[str | None, int], times: int = 10) -> list[str | None]:
    """Each stack for so many milliseconds, over and over."""
    return [stack for stack, length in parts for _ in range(length)] * times
