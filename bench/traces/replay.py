"""Plays a trace through the virtual PMU, into the perf.data that a way of recording would give."""

import ctypes
from dataclasses import dataclass
from pathlib import Path

from bench.traces.methods import Method
from fixtures import elf, perfdata

_SLOTS_PER_SECOND = 6 * 3e9
_Slots = ctypes.c_double * 6


class _Event(ctypes.Structure):
    _fields_ = [
        ("weights", _Slots),
        ("period", ctypes.c_double),
        *(
            (name, ctypes.c_int)
            for name in ("leader", "members", "turns", "schedule", "eight_bits")
        ),
    ]


class _Plan(ctypes.Structure):
    _fields_ = [
        ("events", ctypes.POINTER(_Event)),
        ("n_events", ctypes.c_int),
        ("laps", ctypes.c_int),
        ("tick", ctypes.c_double),
        ("task_ticks", ctypes.c_int),
        ("seed", ctypes.c_int),
        ("skid", ctypes.c_double),
        ("address", ctypes.c_uint64),
        *((name, ctypes.c_int) for name in ("function_size", "with_stacks", "with_running_time")),
    ]


@dataclass(frozen=True)
class Run:
    seconds: float  # of CPU time, rounded to whole laps of the trace
    skid: int  # cycles
    seed: int = 0
    tick: int = 4  # milliseconds: the kernel's, at which groups take turns
    task_ticks: int = 0  # if not 0, each task lasts only so many
    stacks: bool = False


def _events(method: Method) -> list[_Event]:
    takes_turns = any(len(group.events) > 1 for group in method.groups)
    events: list[_Event] = []
    for turn, group in enumerate(method.groups):
        schedule = (len(method.groups), 1 << turn) if takes_turns else (1, 1)
        events += [
            _Event(
                _Slots(*method.cpu.events[event.config]),
                -event.period if event.frequency else event.period,
                len(events),
                len(group.events) * group.read,
                *schedule,
                event.config in method.cpu.register,
            )
            for event in group.events
        ]
    return events


class Trace:
    """Function number N is called fN in its recordings, since real names need not be unique."""

    def __init__(self, folder: Path, tools: Path) -> None:
        self._pmu = ctypes.CDLL(str(tools / "libpmu.so"))
        self._pmu.trace_open.restype = ctypes.c_void_p
        self._trace = ctypes.c_void_p(self._pmu.trace_open(bytes(folder)))
        self._threads = len(list(folder.glob("thread-*")))
        self.names = (folder / "names").read_text().splitlines()
        own, inclusive = ((_Slots * len(self.names))() for _ in range(2))
        self._pmu.trace_truth(self._trace, own, inclusive)
        # For each function, the slots of each kind in one lap.
        self.own: list[list[float]] = [list(slots) for slots in own]
        self.inclusive: list[list[float]] = [list(slots) for slots in inclusive]
        self.slots: float = sum(sum(slots) for slots in self.own)
        self._binary = elf.write_binary(folder / "app", [f"f{i}" for i in range(len(self.names))])

    def close(self) -> None:
        self._pmu.trace_close(self._trace)

    def record(self, method: Method, run: Run, path: Path) -> Path:
        machine = perfdata.Machine(method.cpu.cpuid, cpus=self._threads, kernel_release="6.12.0")
        timed = method.name == "leader"
        header = perfdata.Recording(
            method.groups, machine, callchains=run.stacks, running_time=timed
        )
        header.comm("app", exec=True)
        binary = self._binary
        header.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
        header.write(path, pipe=True)
        events = _events(method)
        plan = _Plan(
            (_Event * len(events))(*events),
            len(events),
            max(1, round(run.seconds * _SLOTS_PER_SECOND / self.slots)),
            run.tick * 1e6,
            run.task_ticks,
            run.seed,
            run.skid,
            binary.addresses["f0"],
            elf.FUNCTION_SIZE,
            run.stacks,
            timed,
        )
        if not self._pmu.append_samples(self._trace, ctypes.byref(plan), bytes(path)):
            raise OSError(f"cannot write {path}")
        return path
