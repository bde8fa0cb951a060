"""Makes the benchmark's recordings, each once."""

import math
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from bench import maze
from fixtures.elf import write_binary
from fixtures.memory import intel_loads, intel_stores, source
from fixtures.perfdata import HARDWARE, PID, Event, Group, Machine, Recording
from fixtures.simulator import Method, simulate, zipf

_GROUP = "{cpu-clock,task-clock,page-faults,context-switches,cpu-migrations}:S"
_MILLION = 1_000_000
_FAST_RATE = 40_000


class Recordings:
    """`scale` multiplies every size: below 1, it gives a quick trial."""

    def __init__(self, folder: Path, scale: float) -> None:
        self._folder = folder
        self._scale = scale
        self._makers: dict[str, Callable[[Path], None]] = {
            "million": lambda path: self._record_busy(path, _MILLION),
            "ten-million": lambda path: self._record_busy(path, 10 * _MILLION),
            "ten-million-pipe": self._convert_to_stream,
            "zstd": lambda path: self._record_busy(path, _MILLION, "-z"),
            "events": self._record_events,
            "thousand": self._record_thousand,
            "dwarf": lambda path: self._record_dwarf(path, 46_000),
            "short-dwarf": lambda path: self._record_dwarf(path, 18_000),
            "build": lambda path: self._record_build(path, 13_000, "-a", "-e", _GROUP),
            "sparse-build": lambda path: self._record_build(path, 2000, "-e", "cpu-clock"),
            "debug-info": lambda path: self._record_maze(path, "fp"),
            "debug-info-dwarf": lambda path: self._record_maze(path, "dwarf,4096"),
            "threads": self._simulate_threads,
            "mappings": self._simulate_mappings,
            "top-down": lambda path: self._simulate_top_down(path, "leader", _MILLION // 2),
            "top-down-events": lambda path: self._simulate_top_down(path, "events", _MILLION // 10),
            "openmp-thousand": lambda path: _record_openmp(path, 1000),
            "openmp-million": lambda path: _record_openmp(path, self._scaled(_MILLION)),
            "openmp-ten-million": lambda path: _record_openmp(path, self._scaled(10 * _MILLION)),
            "memory-thousand": lambda path: _simulate_memory(path, 1000),
            "memory-million": lambda path: _simulate_memory(path, self._scaled(_MILLION)),
            "memory-ten-million": lambda path: _simulate_memory(path, self._scaled(10 * _MILLION)),
        }

    def get(self, name: str) -> Path:
        path = self._folder / f"{name}.data"
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            unfinished.unlink(missing_ok=True)
            self._makers[name](unfinished)
            unfinished.rename(path)
        return path

    def _scaled(self, count: int) -> int:
        return max(1, round(count * self._scale))

    def _maze(self) -> Path:
        return self.get("sparse-build").with_suffix("") / "maze"

    def _busy(self, seconds: float) -> list[str | Path]:
        """A large program, on one thread because a `:S` group may follow no other."""
        if node := shutil.which("node"):
            script = Path(__file__).with_name("workload.js")
            return [node, "--single-threaded", script, str(seconds)]
        return [self._maze(), str(seconds)]

    def _record_busy(self, path: Path, samples: int, *options: str) -> None:
        seconds = 1.05 * self._scaled(samples) / _FAST_RATE  # some timer ticks are missed
        command = self._busy(seconds)
        _record(path, _FAST_RATE, ["-e", _GROUP, "-g", *options], command)

    def _record_events(self, path: Path) -> None:
        """As `tdreport record` does by default, with timers in the place of a dozen counters."""
        rate = 3000
        periods = [10**9 // rate + 2003 * i for i in range(12)]
        events = ",".join(f"cpu-clock/name=timer{period},period={period}/" for period in periods)
        command = self._busy(1.05 * self._scaled(_MILLION) / rate / len(periods))
        _record(path, rate, ["-e", events, "-g"], command)

    def _convert_to_stream(self, path: Path) -> None:
        with open(path, "wb") as output:
            command = ["perf", "inject", "-i", str(self.get("ten-million")), "-o", "-"]
            subprocess.run(command, stdout=output, check=True)

    def _record_thousand(self, path: Path) -> None:
        _record(path, 1000, ["-e", _GROUP, "-g"], self._busy(1))

    def _record_dwarf(self, path: Path, samples: int) -> None:
        options = ["-e", _GROUP, "--call-graph", "dwarf"]
        _record(path, 2000, options, self._busy(self._scaled(samples) / 2000))

    def _record_build(self, path: Path, rate: int, *options: str) -> None:
        sources = path.with_suffix("")
        shutil.rmtree(sources, ignore_errors=True)
        maze.write_sources(sources, self._scaled(300))
        jobs = f"-j{os.cpu_count()}"
        _record(path, rate, [*options, "-g"], ["make", "-s", jobs, "-C", sources])

    def _record_maze(self, path: Path, call_graph: str) -> None:
        command: list[str | Path] = [self._maze(), str(self._scaled(20_000) / 4000)]
        _record(path, 4000, ["-e", "cpu-clock:u", "--call-graph", call_graph], command)

    def _simulate_threads(self, path: Path) -> None:
        program = replace(zipf(500, threads=256, stacks=1000), name="threads")
        simulate(path, program, "zen4", Method(level=1), self._scaled(_MILLION))

    def _simulate_top_down(self, path: Path, sampling: str, windows: int) -> None:
        program = zipf(2000, run=2, stacks=self._scaled(40_000))
        simulate(path, program, "sapphirerapids", Method(sampling, level=3), self._scaled(windows))

    def _simulate_mappings(self, path: Path) -> None:
        """Mappings keep coming, in no order of address, and samples fall in any made so far."""
        rng = random.Random(1)
        binary = write_binary(self._folder / "plugin.so", [f"plugin{i}" for i in range(50)], 0)
        functions = list(binary.addresses.values())
        recording = Recording([Group([Event("cycles", HARDWARE, 0, 100_000)], read=False)])
        recording.comm("host", exec=True)
        starts = [2**32 + i * 0x4000 for i in range(self._scaled(100_000))]
        rng.shuffle(starts)
        for count, start in enumerate(starts, 1):
            recording.mmap(binary.path, start, binary.length, build_id=binary.build_id)
            for _ in range(10):
                recording.sample(starts[rng.randrange(count)] + rng.choice(functions))
            if count % 1000 == 0:
                recording.round()
        recording.write(path)


def _simulate_memory(path: Path, samples: int) -> None:
    """Sixteen threads load from and store to 200 arrays, and contend for lines of the first."""
    rng = random.Random(1)
    binary = write_binary(path.with_name("sweeps"), [f"sweep{i}" for i in range(2000)])
    functions = list(binary.addresses.values())
    groups = [Group([event], read=False) for event in (intel_loads(), intel_stores())]
    recording = Recording(groups, Machine(cpuid="GenuineIntel,6,143,8", cpus=16), callchains=False)
    recording.comm("sweeps", exec=True)
    recording.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
    arrays, array_size = [2**40 + (i << 30) for i in range(200)], 64 << 20
    for array in arrays:
        recording.mmap("//anon", array, array_size, data=True)
    latencies = {"l1": 34, "l2": 40, "l3": 110, "dram": 300, "remote_dram": 520}

    def draw_access() -> tuple[int, range, dict[str, int]]:
        function, site = int(len(functions) ** rng.random()) - 1, rng.randrange(4)
        thread, level = rng.randrange(16), rng.choice(list(latencies))
        store, shared = site == 3, rng.random() < 0.02
        array = arrays[0 if shared else (function + 50 * site) % len(arrays)]
        addresses = range(array, array + (4096 if shared else array_size))
        fields = {
            "event": int(store),
            "weight": 0 if store else round(latencies[level] * rng.lognormvariate(0.1, 0.3)),
            "source": source("l1" if store else level, store=store, hitm=shared and not store),
            "tid": PID + thread,
            "cpu": thread,
        }
        return functions[function] + 4 * site, addresses, fields

    # Drawing is slow, so a long recording repeats its accesses, at new addresses.
    accesses = [draw_access() for _ in range(min(samples, _MILLION // 4))]
    for count, (code, addresses, fields) in zip(range(samples), cycle(accesses)):
        recording.sample(code, (), address=rng.choice(addresses), raw=b"", **fields)
        if count % 10_000 == 0:
            recording.round()
    recording.write(path)


def _record_openmp(path: Path, samples: int) -> None:
    """Four threads with uneven shares of each step, which spin or sleep at its barrier."""
    program = path.with_name("uneven")
    code = Path(__file__).parents[1] / "tests" / "parallel" / "uneven.c"
    if not program.exists():
        flags = ["-O2", "-g", "-fno-omit-frame-pointer", "-fopenmp"]
        subprocess.run(["gcc", *flags, code, "-o", program], check=True)
    milliseconds = [4, 3, 2, 1]
    steps = math.ceil(1000 * samples / _FAST_RATE / sum(milliseconds))
    command: list[str | Path] = [program, *map(str, [steps, *milliseconds])]
    _record(path, _FAST_RATE, ["-e", "cpu-clock", "-g"], command)


def _record(path: Path, rate: int, options: list[str], command: list[str | Path]) -> None:
    """Takes `rate` samples a second, and leaves the user's build-id cache alone."""
    perf = ["perf", "record", "-q", "-N", "-c", str(10**9 // rate), *options]
    subprocess.run([*perf, "-o", path, "--", *command], stdout=subprocess.DEVNULL, check=True)
